"""Training rows with their labels and weights."""

from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array, column_or_1d

from ._cells import Cells
from ._names import spell
from ._native import Columns, check_classes

FilePath: TypeAlias = str | PathLike[str]


class Table(NamedTuple):
    """What Rust fits on. Labels are positions in `classes`, or numbers if there are none."""

    cells: Cells
    columns: Columns
    target: str | None
    classes: list[str]
    labels: NDArray[np.uint32] | NDArray[np.float64]
    weights: NDArray[np.float64] | None
    groups: NDArray[np.uint32] | None = None
    times: NDArray[np.float64] | None = None


def labelled(
    cells: Cells, columns: Columns, y: Any, weights: Any, declared: Any, is_first: bool
) -> tuple[Table, NDArray[Any]]:
    """The table, and the labels that its classes stand for: those of `y`, or all that are `declared`."""
    target = _name(y, columns)
    labels, classes = _classes(y)
    if is_first and not isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        check_classes(len(classes), len(labels))
    if declared is not None:
        found, classes = classes, _classes(declared)[1]
        if undeclared := np.setdiff1d(found, classes).tolist():
            raise ValueError(f"y holds {undeclared}, which are not among classes; add them there")
        labels = np.searchsorted(classes, found).astype(np.uint32)[labels]
    table = Table(cells, columns, target, [*map(spell, classes)], labels, _weights(weights, len(cells)))
    return table, classes


def with_numbers(cells: Cells, columns: Columns, y: Any, weights: Any) -> Table:
    """The table of a numeric target."""
    target = _name(y, columns)
    numbers = check_array(column_or_1d(y, warn=True), dtype=np.float64, ensure_2d=False, input_name="y")
    return Table(
        cells, columns, target, [], np.require(numbers, requirements="A"), _weights(weights, len(cells))
    )


def with_related_rows(table: Table, groups: Any, times: Any) -> Table:
    """`table` with a group or a time for each row, if either is given."""
    if groups is not None and times is not None:
        raise ValueError("rows can be kept together by group or by time; give groups or times, not both")
    if groups is not None:
        return table._replace(groups=_codes(pd.Series(groups), "groups", sort=False).astype(np.uint32))
    if times is not None:
        times = pd.Series(times).infer_objects()
        if times.dtype.kind not in "iufMm":
            raise ValueError(f"times holds {times.dtype}; give numbers or dates, as from pandas.to_datetime")
        # Only their order matters.
        return table._replace(times=_codes(times, "times", sort=True).astype(np.float64))
    return table


def _codes(values: "pd.Series[Any]", name: str, sort: bool) -> NDArray[np.intp]:
    codes, _ = pd.factorize(values, sort=sort)
    if (codes < 0).any():
        raise ValueError(f"{name} has no value for row {np.argmin(codes)}; give every row one")
    return codes


def _name(y: Any, columns: Columns) -> str | None:
    if y is None:
        raise ValueError("fitting requires y to be passed, but the target y is None")
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name not in columns.names else None


def _classes(y: Any) -> tuple[NDArray[np.uint32], NDArray[Any]]:
    """Hashing, since the sort in scikit-learn's own check would add a tenth to a large fit."""
    y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    labels, distinct = pd.factorize(y)
    if (labels < 0).any():
        raise ValueError(f"Input y contains NaN: row {np.argmin(labels)} has no label; drop such rows")
    distinct = distinct.astype(y.dtype)
    if any(isinstance(label, float | np.floating) and not float(label).is_integer() for label in distinct):
        raise ValueError(
            "Unknown label type: y is continuous or infinite; a classifier needs discrete labels"
        )
    if len({isinstance(label, str) for label in distinct}) > 1:
        raise ValueError("Unknown label type: y mixes text with other values; use one type")
    classes, positions = np.unique(distinct, return_inverse=True)
    return positions.astype(np.uint32)[labels], classes


def _weights(weights: Any, n_rows: int) -> NDArray[np.float64] | None:
    if weights is None:
        return None
    array = np.array(weights, dtype=np.float64)
    if array.shape not in ((), (n_rows,)):
        raise ValueError(
            f"sample_weight has shape {array.shape}; give one weight for each of the {n_rows} rows"
        )
    if not array.any():
        raise ValueError("every sample weight is zero; at least one must be positive")
    return np.full(n_rows, array)
