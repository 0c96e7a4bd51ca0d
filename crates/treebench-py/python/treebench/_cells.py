"""From arrays and frames to the matrix of numbers that a model reads."""

import inspect
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from ._frames import frame_of, is_frame, names_of, naming_of
from ._native import Columns, Model

Cells: TypeAlias = NDArray[np.floating[Any]]
# A matrix of floats, a frame of pandas, or any other that offers Arrow's C interface.
Rows: TypeAlias = Any

FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
MOST_SPARSE_CELLS = 250_000_000


class DataWarning(UserWarning):
    """Something was guessed or left out in reading the data, or looks suspect."""


class UnseenCategoryWarning(UserWarning):
    """Rows hold categories that the model did not meet in training."""


def warn(notices: Iterable[str], category: type[Warning] = DataWarning) -> None:
    """Warn in the name of the first caller outside this package."""
    for notice in notices:
        level, frame = 1, inspect.currentframe()
        while frame is not None and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
            level, frame = level + 1, frame.f_back
        warnings.warn(notice, category, stacklevel=level)


def as_rows(X: Any) -> Rows:
    """A frame, or a float matrix that shares the memory of `X` if it can."""
    if is_frame(X):
        return X if hasattr(X, "__arrow_c_stream__") else X.to_pandas()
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
    if array.dtype.kind in "iu" and max(-int(array.min()), int(array.max())) > 2**53:
        warn(["X has integers past 2**53, which floats round; if they are ids, make them categories"])
    if array.dtype.kind in "biuf":
        return np.require(array, array.dtype if array.dtype in FLOATS else np.float64, "A")
    # NumPy makes text of the numbers in a list that has any text.
    return np.array(X, dtype=object) if isinstance(X, list) and array.dtype.kind in "SU" else array


def read_for_training(rows: Rows, keep: list[str], n_jobs: int | None) -> tuple[Cells, Columns]:
    """The cells of training rows, and the columns that they turn out to have."""
    is_named = naming_of(rows) in ("text", "other")
    if _is_floats(rows) and not keep:
        columns = Columns.of_numbers(names_of(rows)) if is_named else Columns.of_array(rows.shape[1])
        if columns is not None:
            return np.asarray(rows), columns
    cells, columns, notices = Columns.read(frame_of(rows, names_of(rows)), is_named, keep, n_jobs)
    warn(notices)
    return cells, columns


def read_for(model: Model, rows: Rows, names: list[str], n_jobs: int | None) -> Cells:
    """The cells of `rows`, whose columns have these `names`, as `model` reads them."""
    own = model.names
    if names == own and model.takes_plain_numbers and _is_floats(rows):
        return np.asarray(rows)
    # Columns that the model does not need may hold anything.
    needed = set(own)
    wanted = [name in needed for name in names] if needed < set(names) else None
    cells, notices, unseen = model.read(frame_of(rows, names, wanted), n_jobs)
    warn(notice for notice in notices if notice not in unseen)
    warn(unseen, UnseenCategoryWarning)
    return cells


def _is_floats(rows: Rows) -> bool:
    if isinstance(rows, pd.DataFrame):
        dtypes = set(rows.dtypes)
        return bool(dtypes) and all(isinstance(dtype, np.dtype) and dtype in FLOATS for dtype in dtypes)
    return isinstance(rows, np.ndarray) and rows.dtype in FLOATS
