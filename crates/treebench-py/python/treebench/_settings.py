"""Between constructors' arguments and the text in which Rust takes parameters."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.class_weight import compute_class_weight

from ._names import parse, spell
from ._native import Learner

# Python's spelling of a parameter, where that differs from the command line's.
SPELLINGS = {"lambda": "lambda_", "seed": "random_state"}
# Further names, from the originals and from scikit-learn.
ALIASES = {"eps_impurity": "epsilon", "max_deep": "max_depth", "n_estimators": "trees"}
_KEYS = ALIASES | {spelling: key for key, spelling in SPELLINGS.items()}


def given(estimator: Any) -> dict[str, Any]:
    """The arguments that are not at their defaults, by Rust's names. The preset decides the rest."""
    arguments: dict[str, Any] = {}
    for field in fields(estimator):
        key, value = _KEYS.get(field.name, field.name), getattr(estimator, field.name)
        if value is field.default or (isinstance(value, str | float) and value == field.default):
            continue
        if key == "seed" and key in arguments:
            # scikit-learn's ensembles set random_state on each member, whatever its seed.
            value = (int(text(arguments[key])) * 2**32 + int(text(value))) % 2**64
        elif key in arguments:
            raise ValueError(f"{field.name} and another argument both set {key}; keep one")
        arguments[key] = value
    return arguments


def text(value: Any) -> str:
    """A value as a spec spells it."""
    match value:
        case None:
            return "none"
        case np.random.RandomState():
            return str(value.randint(2**31))
        case float() | np.floating():
            return np.format_float_positional(value, trim="0")
        case (numerator, denominator):
            return f"{numerator}/{denominator}"
        case Mapping():
            return ";".join(f"{_key(key).replace(';', ';;')}:{value[key]}" for key in value) or "none"
    return str(value)


def _key(key: Any) -> str:
    """A label or a column; or a mistake, as its true and its predicted label."""
    return ">".join(map(spell, key)) if isinstance(key, tuple) else spell(key)


def texts(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    return [(key, text(value)) for key, value in arguments.items()]


def as_arguments(settings: list[tuple[str, str]]) -> dict[str, Any]:
    """The reverse of `texts`, under Python's names."""
    return {SPELLINGS.get(key, key): None if value == "none" else parse(value) for key, value in settings}


def class_factors(class_weight: Mapping[Any, float], classes: NDArray[Any]) -> dict[Any, float]:
    """The factors other than 1, by label. scikit-learn decides which keys stand for which labels."""
    factors = compute_class_weight(dict(class_weight), classes=classes, y=classes)
    return {label: factor for label, factor in zip(classes, factors.tolist(), strict=True) if factor != 1}


def arguments_of(learner: Learner, name: str) -> dict[str, Any]:
    """The fewest arguments that make `learner` out of the learner or short name `name`."""
    preset = learner.settings[0]
    usual = {*Learner(name, [preset]).settings} - {preset} | {Learner(name, []).settings[0]}
    differing = [setting for setting in learner.settings if setting not in usual]
    # Other settings can make a key active, or change its default.
    implied = Learner(name, [setting for setting in differing if setting[0] in ("preset", "rounds")])
    return as_arguments(
        [own for own in differing if own[0] in ("preset", "rounds") or own not in implied.settings]
    )


def reference(name: str, estimator: type) -> str:
    """A docstring's list of the parameters that Rust defines, of those that the class takes."""
    plain, published = Learner(name, []), Learner(name, [("preset", "published")])
    lines = []
    for (key, default, meaning), (_, original, _) in zip(plain.parameters, published.parameters, strict=True):
        if not hasattr(estimator, SPELLINGS.get(key, key)):
            continue
        note = "" if original == default else f" ({original} as published)"
        lines.append(f"{SPELLINGS.get(key, key)} : default {default}{note}\n    {meaning}")
    return "\n".join(lines)
