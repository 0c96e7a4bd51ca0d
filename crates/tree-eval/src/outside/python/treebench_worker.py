"""Serves one fit after another to treebench, over standard input and output.

A message is a line of JSON, and then the tables whose `shapes` it gives, as little-endian doubles.
"""

import hashlib
import importlib
import inspect
import json
import os
import random
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import treebench_adapter as adapter
import treebench_libraries as libraries


def build(request: dict[str, Any]) -> Any:
    """Make the estimator. "none" stands for None."""
    module, _, attribute = request["class"].rpartition(".")
    given = {key: None if value == "none" else value for key, value in request["parameters"].items()}
    return getattr(importlib.import_module(module), attribute)(**given)


def describe(request: dict[str, Any]) -> dict[str, Any]:
    """The class's task, the version of its package, and a digest of its source file."""
    estimator, source = build(request), b""
    with suppress(TypeError, OSError):
        source = Path(inspect.getfile(type(estimator))).read_bytes()
    package = request["class"].partition(".")[0]
    version = getattr(sys.modules[package], "__version__", None)
    with suppress(ImportError):
        version = version or importlib.import_module("importlib.metadata").version(package)
    code = hashlib.sha256(source).hexdigest()
    return {"version": str(version or "unversioned"), "code": code, "task": libraries.task(estimator)}


def fit(request: dict[str, Any], tables: list[adapter.Table]) -> tuple[adapter.Table, dict[str, Any]]:
    """Do one job. No result may depend on what this process did before."""
    seed, (train, test, targets, weights) = request["seed"], tables
    random.seed(seed)
    np.random.seed(seed)
    job = adapter.Job(
        n_categories=request["n_categories"],
        classes=request["classes"],
        train=train,
        targets=targets[:, 0],
        weights=weights[:, 0] if len(weights) else None,
        test=test,
        seed=seed,
        threads=request["threads"],
    )
    return adapter.answer(build(request), job)


def serve() -> None:
    """Answer requests until the input ends."""
    # Libraries print, so the messages move to descriptors of their own, and what is printed goes to the log.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for line in requests:
        request, table = json.loads(line), np.zeros((0, 0))
        tables = [
            np.frombuffer(requests.read(8 * rows * columns), "<f8").reshape(rows, columns).copy()
            for rows, columns in request["shapes"]
        ]
        try:
            table, value = fit(request, tables) if tables else (table, describe(request))
            reply: dict[str, Any] = {"value": value}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        replies.write(b"\n" + json.dumps(reply | {"shape": table.shape}).encode() + b"\n")
        replies.write(table.astype("<f8").tobytes())
        replies.flush()
