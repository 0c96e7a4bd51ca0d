"""From arrays and frames to the matrix of numbers that a model reads."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from ._names import parse, spell

Cells: TypeAlias = NDArray[np.floating[Any]]
Rows: TypeAlias = Cells | pd.DataFrame
# A name, whether the column holds dates, and its categories.
Column: TypeAlias = tuple[str, bool, list[str] | None]

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
UNSEEN = -1.0
MOST_SPARSE_CELLS = 250_000_000
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty", "timedelta64"}
_DATES = {"datetime64", "datetime", "date"}


class UnseenCategoryWarning(UserWarning):
    """Rows hold categories that the model did not meet in training."""


def is_frame(X: Any) -> bool:
    """Whether `X` is a frame of pandas or Polars, or an Arrow table."""
    return isinstance(X, pd.DataFrame) or (hasattr(X, "to_pandas") and hasattr(X, "columns"))


def is_named(rows: Rows) -> bool:
    """Whether columns are known by name. As in scikit-learn, only text is a name."""
    return isinstance(rows, pd.DataFrame) and all(isinstance(name, str) for name in rows.columns)


def as_rows(X: Any) -> Rows:
    """A pandas frame, or a float matrix that shares the memory of `X` if it can."""
    if isinstance(X, pd.DataFrame):
        return X.rename(columns=str) if len({isinstance(name, str) for name in X.columns}) > 1 else X
    if is_frame(X) and not hasattr(X, "iter_columns"):
        return as_rows(X.to_pandas())
    if is_frame(X):
        # Polars' own to_pandas needs pyarrow.
        return pd.DataFrame({column.name: column.to_numpy() for column in X.iter_columns()}, copy=False)
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(object if X.dtype.kind in "OSU" else np.float64), np.nan)
    if sparse.issparse(X):
        if np.prod(X.shape, dtype=float) > MOST_SPARSE_CELLS:
            raise ValueError(
                f"a sparse matrix of shape {X.shape} is past the limit of {MOST_SPARSE_CELLS} cells; "
                "pass categories as they are, not one-hot encoded"
            )
        X = X.toarray()
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    if array.dtype.kind in "biuf":
        _warn_if_inexact(array, "X")
        return np.require(array, array.dtype if array.dtype in FLOATS else np.float64, "A")
    frame = pd.DataFrame(X if isinstance(X, list) else array)
    # In an array of text, NumPy has made text of the numbers too.
    for at in frame.columns if isinstance(X, np.ndarray) and X.dtype.kind in "SU" else ():
        with suppress(ValueError):
            frame[at] = array[:, at].astype(np.float64)
    return frame


def describe(rows: Rows) -> tuple[Cells, list[Column]]:
    """The cells of training rows, and the columns that they turn out to have."""
    names = list(rows.columns) if isinstance(rows, pd.DataFrame) and is_named(rows) else []
    names = names or [f"x{at}" for at in range(rows.shape[1])]
    if isinstance(rows, np.ndarray) or _is_floats(rows):
        return np.asarray(rows), [(name, False, None) for name in names]
    cells, columns = np.empty(rows.shape, order="F"), list[Column]()
    for at, (name, (_, values)) in enumerate(zip(names, rows.items(), strict=True)):
        kind, categories = _kind(values), None
        if kind in _NUMBERS or kind in _DATES:
            cells[:, at] = _numbers(values, name, kind in _DATES)
        else:
            positions, distinct = _factorize(values, name)
            codes: dict[str, int] = {}
            own = [codes.setdefault(text, len(codes)) if text else np.nan for text in map(spell, distinct)]
            cells[:, at], categories = np.array([*own, np.nan])[positions], list(codes)
        columns.append((name, kind in _DATES, categories))
    return cells, columns


class Reader:
    """Reads rows with the column types and categories of a model."""

    def __init__(self, columns: list[Column], missing_spellings: Sequence[str]) -> None:
        self.columns = columns
        self._missing = [missing for item in missing_spellings for missing in (item, *item.split(","))]
        self._codes = [None if names is None else self._lookup(names) for _, _, names in columns]
        self.takes_floats = not self._missing and all(codes is None for codes in self._codes)

    def _lookup(self, categories: list[str]) -> dict[Any, float]:
        """Codes by name, and by value for when pandas has read "01" as 1, or "true" as True."""
        by_name = {
            **dict.fromkeys(["", *self._missing], np.nan),
            **{name: at for at, name in enumerate(categories)},
        }
        return {parse(name): code for name, code in by_name.items()} | by_name

    def select(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The model's columns, in its order."""
        names, own = [name for name, _, _ in self.columns], list(frame.columns)
        if own == names:
            return frame
        if absent := sorted(set(names) - set(own)):
            raise ValueError(f"the model needs columns named {absent}; add them, or correct their names")
        frame = frame[names]
        if frame.columns.has_duplicates:
            raise ValueError(
                f"the column {frame.columns[frame.columns.duplicated()][0]!r} occurs twice; rename one"
            )
        return frame

    def read(self, rows: Rows) -> Cells:
        """The cells of rows that have the model's columns, in order."""
        if self.takes_floats and (isinstance(rows, np.ndarray) or _is_floats(rows)):
            return np.asarray(rows)
        cells, unseen = np.empty(rows.shape, order="F"), []
        for at, (_, values) in enumerate(pd.DataFrame(rows, copy=False).items()):
            (name, is_date, _), codes = self.columns[at], self._codes[at]
            if codes is None:
                if self._missing:
                    values = values.mask(values.isin([*self._missing, *map(parse, self._missing)]))
                cells[:, at] = _numbers(values, name, is_date)
                continue
            positions, distinct = _factorize(values, name)
            own = [codes.get(spell(value), codes.get(value, UNSEEN)) for value in distinct]
            cells[:, at] = np.array([*own, np.nan])[positions]
            if UNSEEN in own:
                count, example = np.count_nonzero(cells[:, at] == UNSEEN), spell(distinct[own.index(UNSEEN)])
                unseen.append(f"{count} in column {name!r}, such as {example!r}")
        if unseen:
            message = f"rows with categories that training did not have: {'; '.join(unseen)}"
            warnings.warn(message, UnseenCategoryWarning, stacklevel=4)
        return cells


def _is_floats(frame: pd.DataFrame) -> bool:
    return frame.shape[1] > 0 and all(
        isinstance(dtype, np.dtype) and dtype in FLOATS for dtype in set(frame.dtypes)
    )


def _kind(values: "pd.Series[Any]") -> str:
    return pd.api.types.infer_dtype(values, skipna=True)


def _factorize(values: "pd.Series[Any]", name: str) -> tuple[NDArray[np.intp], list[Any]]:
    try:
        positions, distinct = pd.factorize(values)
    except TypeError as error:
        raise TypeError(
            f"column {name!r}: each argument must be a string, a number or a date ({error})"
        ) from None
    return positions, distinct.tolist()


def _numbers(values: "pd.Series[Any]", name: str, is_date: bool) -> Cells:
    """Dates become seconds since 1970 in UTC, and durations seconds."""
    kind = _kind(values)
    try:
        if kind == "complex" or (kind in _DATES and not is_date):
            raise ValueError(f"it holds {kind} values")
        if is_date and kind not in _NUMBERS:
            values = pd.to_datetime(values, format="ISO8601", utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        if values.dtype.kind == "m":
            values = values.dt.total_seconds()
        if values.dtype.kind in "iu":
            _warn_if_inexact(values.dropna().to_numpy(), f"column {name!r}")
        return values.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"column {name!r} must hold {'dates' if is_date else 'numbers'}: {error}") from None


def _warn_if_inexact(numbers: NDArray[Any], place: str) -> None:
    if numbers.dtype.kind in "iu" and numbers.size and max(-int(numbers.min()), int(numbers.max())) > 2**53:
        message = (
            f"{place} has integers past 2**53, which floats round; if they are ids, make them categories"
        )
        warnings.warn(message, stacklevel=2)
