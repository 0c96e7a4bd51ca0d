"""Labels and categories are text in a model, and any value in Python."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray


def spell(value: Any) -> str:
    """A value's name. 1.0 is "1", since one missing value turns a column of integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def parse(name: str) -> bool | int | float | str:
    """The value that a CSV reader would make of a name."""
    for number in (int, float):
        with suppress(ValueError):
            return number(name)
    return {"true": True, "false": False}.get(name.lower(), name)


def labels_of(names: list[str]) -> NDArray[Any]:
    """Booleans or numbers if they print as these names, and else the names."""
    labels = np.array([parse(name) for name in names])
    if labels.dtype.kind in "bif" and names in ([*map(str, labels)], [*map(spell, labels)]):
        return labels
    return np.array(names, dtype=object)
