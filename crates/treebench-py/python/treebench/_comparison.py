"""The outcome of `compare`."""

import html
import io
import json
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from ._native import Results
from ._table import FilePath

_TEXT = ["dataset", "learner", "truth", "prediction", "status", "error", "preset", "chosen", "encoding"]


class Comparison:
    """Scores, statistics and the report. It prints as tables, and is a page in a notebook."""

    def __init__(self, results: Results) -> None:
        self._results = results

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per data set, learner, repeat and fold, with the columns of `scores.csv`."""
        return _frame(self._results.scores_csv())

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """One row per test row of each fit, with the columns of `predictions.csv`. Labels are text."""
        return _frame(self._results.predictions_csv())

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """Ranks, tests and the verdict for the first measure: the `analysis` of the JSON report.

        With several sizes or both kinds of task, it is that of the first task at the largest size.
        """
        return dict(self._json["analysis"])

    @property
    def parts(self) -> list[dict[str, Any]]:
        """For each kind of task and each size: its `task`, `max_size` and `analysis`."""
        return list(self._json["parts"])

    @cached_property
    def _json(self) -> dict[str, Any]:
        return dict(json.loads(self.report("json")))

    @property
    def standings(self) -> pd.DataFrame:
        """Each learner's mean rank and mean score, best first."""
        return pd.DataFrame(self.statistics["standings"])

    @property
    def pairs(self) -> pd.DataFrame:
        """The test of each pair of learners."""
        return pd.DataFrame(self.statistics["pairs"])

    @property
    def verdict(self) -> str:
        """The conclusion, in plain sentences."""
        return " ".join(self._json["verdict"])

    def report(self, format: Literal["table", "markdown", "csv", "json", "html"] = "table") -> str:
        """The report as text."""
        return self._results.render(format)

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Write the results and the report, as a folder that `treebench report` reads."""
        self._results.save(folder, overwrite)
        self._results.write_report(folder)

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        page, style = html.escape(self.report("html")), "width:100%;height:40em;border:0"
        return f'<iframe title="Report" sandbox srcdoc="{page}" style="{style}"></iframe>'


def _frame(csv: bytes) -> pd.DataFrame:
    types = dict.fromkeys(_TEXT, str)
    frame = pd.read_csv(io.BytesIO(csv), dtype=types, keep_default_na=False, na_values=[""])
    for name in frame.columns.intersection(_TEXT):
        # The quote that keeps text from running as a formula is for spreadsheets.
        frame[name] = frame[name].replace(r"^'(?=[-=+@\t\r])", "", regex=True)
    return frame
