"""Labels and categories are text in a model, and any value in Python."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# The key of a model's metadata that holds `type_of` its labels.
LABEL_TYPE = "python:labels"


def spell(value: Any) -> str:
    """A value's name. 1.0 is "1", since one missing value turns a column of integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def parse(name: str) -> bool | int | float | str:
    """The value that a CSV reader would make of a name."""
    for number in (int, float):
        with suppress(ValueError):
            return number(name)
    return {"true": True, "false": False}.get(name.lower(), name)


# How to read a label of each Python type from its name.
_READERS: dict[str, Callable[[str], Any]] = {
    "str": str,
    "bytes": str.encode,
    "bool": parse,
    "int": int,
    "float": float,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "Timestamp": pd.Timestamp,
}


def type_of(labels: NDArray[Any]) -> str:
    """What a model file records of its labels, for `labels_of`: NumPy's type, or for objects Python's."""
    if labels.dtype.kind == "O":
        return f"object:{type(labels[0]).__name__}"
    return labels.dtype.kind if labels.dtype.kind in "SU" else labels.dtype.name


def labels_of(names: list[str], recorded: str | None) -> NDArray[Any]:
    """The labels with these names: of the `recorded` type, or else of the type that their spelling shows."""
    # A class that the command line added later may not fit the type.
    with suppress(ValueError, OverflowError, TypeError, KeyError):
        if recorded is not None:
            labels = _of_type(names, recorded)
            if [*map(spell, labels)] == names:
                return labels
    labels = np.array([parse(name) for name in names])
    if labels.dtype.kind in "bif" and names in ([*map(str, labels)], [*map(spell, labels)]):
        return labels
    return np.array(names, dtype=object)


def _of_type(names: list[str], recorded: str) -> NDArray[Any]:
    if recorded.startswith("object:"):
        return np.array([*map(_READERS[recorded.removeprefix("object:")], names)], dtype=object)
    if recorded == "S":
        return np.array([name.encode() for name in names])
    if recorded.startswith("timedelta"):
        return np.array([int(name.split()[0]) for name in names], dtype=recorded)
    return np.array([*map(parse, names)] if recorded == "bool" else names, dtype=recorded)
