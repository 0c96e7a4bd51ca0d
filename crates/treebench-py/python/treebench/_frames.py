"""Handing frames to Rust's reader. Nothing here decides what a cell means: that is the same as in a file."""

import datetime
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._names import spell

# What a table calls its columns: by text, by other values such as years, by 0, 1, 2, or not at all.
Naming: TypeAlias = Literal["text", "other", "numbered", "none"]

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_KINDS = {"string": "text", "bytes": "text", "boolean": "names"}


class Column(NamedTuple):
    """Floats; or dates or durations as integers; or positions in `texts`."""

    kind: str
    values: NDArray[Any]
    texts: list[str]


class Frame(NamedTuple):
    """The columns of `stream`, which offers Arrow's C interface, and then `columns`."""

    names: list[str]
    stream: Any
    columns: list[Column]


def is_frame(X: Any) -> bool:
    """Whether `X` is a frame of pandas or Polars, an Arrow table, or the like."""
    return hasattr(X, "columns") and (hasattr(X, "__arrow_c_stream__") or hasattr(X, "to_pandas"))


def labels_of_columns(rows: Any) -> list[Any]:
    """What a frame calls its columns; for an array, their positions."""
    if isinstance(rows, np.ndarray):
        return list(range(rows.shape[1]))
    return list(
        rows.columns if isinstance(rows, pd.DataFrame) else getattr(rows, "column_names", rows.columns)
    )


def naming_of(rows: Any) -> Naming:
    if isinstance(rows, np.ndarray):
        return "none"
    labels = labels_of_columns(rows)
    if any(isinstance(label, str) for label in labels):
        return "text"
    return "numbered" if labels == list(range(len(labels))) else "other"


def names_of(rows: Any) -> list[str]:
    """The columns' names, as a file of `rows` would have them, or else x0, x1 and so on."""
    prefix = "x" if naming_of(rows) in ("numbered", "none") else ""
    return [f"{prefix}{label}" for label in labels_of_columns(rows)]


def frame_of(rows: Any, names: list[str], wanted: list[bool] | None = None) -> Frame:
    """A frame or a matrix under these names. Columns that are not `wanted` may be left out."""
    if not isinstance(rows, np.ndarray | pd.DataFrame):
        return Frame(names, rows, [])
    frame = pd.DataFrame(rows, copy=False) if isinstance(rows, np.ndarray) else rows
    if wanted is not None:
        frame, names = frame.loc[:, wanted], [name for name, own in zip(names, wanted, strict=True) if own]
    columns = [column_of(values, name) for name, (_, values) in zip(names, frame.items(), strict=True)]
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "SU":
        # In an array of text, NumPy has made text of the numbers too.
        columns = [column._replace(kind="unknown") for column in columns]
    return Frame(names, None, columns)


def column_of(values: "pd.Series[Any]", name: str) -> Column:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.categories.dtype.kind in "mM" or isinstance(dtype.categories.dtype, pd.PeriodDtype):
            return column_of(values.astype(dtype.categories.dtype), name)
        texts = [_text(category) for category in dtype.categories.tolist()]
        return Column("ordered" if dtype.ordered else "names", values.cat.codes.to_numpy(np.int32), texts)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return column_of(values.dt.tz_convert(None), name)
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return Column(dtype.name, values.to_numpy().view(np.int64), [])
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind == "complex":
        raise ValueError(f"column {name!r} holds complex numbers; use their real and imaginary parts")
    if kind in _NUMBERS:
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        # Integers that floats would round go as text.
        if kind != "integer" or not (np.abs(numbers) >= 2**53).any():
            return Column("numbers", np.require(numbers, requirements="A"), [])
    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        message = f"column {name!r}: each argument must be a string, a number or a date ({error})"
        raise TypeError(message) from None
    return Column(_KINDS.get(kind, "unknown"), codes.astype(np.int32), [*map(_text, distinct.tolist())])


def _text(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.timedelta64):
        return str(pd.Timedelta(value))
    return str(value.replace(tzinfo=None)) if isinstance(value, datetime.time) else spell(value)
