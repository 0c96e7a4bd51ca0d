"""Files that pandas writes, and OpenML's replies from scikit-learn's tests, which cut and edited them."""

import gzip
import json
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

BINARY = os.environ["TREEBENCH_BIN"]
PENGUINS = Path(__file__).parents[4] / "datasets/data/penguins.csv"
REPLIES = Path(str(files("sklearn"))) / "datasets/tests/data/openml"


def run(*args: str | Path) -> str:
    return subprocess.run([BINARY, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("codec", ["snappy", "gzip", "zstd", "lz4", "brotli"])
def test_parquet_gives_the_model_of_its_csv(codec: Any, tmp_path: Path) -> None:
    table = pd.read_csv(PENGUINS).astype({"island": "category", "body_mass_g": "Int64"})
    table.to_parquet(tmp_path / "p.parquet", compression=codec, index=True)
    run("fit", PENGUINS, "--learner", "cart", "--out", tmp_path / "csv.model")
    run(
        "fit",
        tmp_path / "p.parquet",
        "--learner",
        "cart",
        "--out",
        tmp_path / "parquet.model",
    )
    assert (tmp_path / "csv.model").read_bytes() == (tmp_path / "parquet.model").read_bytes()
    assert run("predict", tmp_path / "csv.model", tmp_path / "p.parquet") == run(
        "predict", tmp_path / "csv.model", PENGUINS
    )


class Replay(BaseHTTPRequestHandler):
    """Serves those replies, with each download's address turned to this server."""

    def do_GET(self) -> None:
        call, number = self.path.rsplit("/", 1)
        pattern = {
            "/data": f"api-v1-jd-{number}.*",
            "/data/features": f"api-v1-jdf-{number}.*",
            "/file": "data-*",
        }
        body = gzip.decompress(next((REPLIES / f"id_{number}").glob(pattern[call])).read_bytes())
        if call == "/data":
            body = re.sub(
                rb'"url":\s*"[^"]*"',
                f'"url":"http://{self.headers["Host"]}/file/{number}"'.encode(),
                body,
            )
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(gzip.compress(body))


@pytest.fixture
def openml(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    with HTTPServer(("127.0.0.1", 0), Replay) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("TREEBENCH_OPENML_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TREEBENCH_CACHE", str(tmp_path))
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("number", "rows", "features", "target"),
    [
        (61, 150, 4, "class"),
        (62, 101, 16, "type"),
        (3, 3196, 36, "class"),
        (2, 11, 38, "class"),
        (292, 85, 14, "Y"),
        (1119, 10, 14, "class"),
        (40675, 163, 9, "class"),
        (40945, 1309, 13, "survived"),
        (40966, 7, 77, "class"),
        (42585, 344, 6, "species"),
    ],
)
@pytest.mark.usefixtures("openml")
def test_sets_load(number: int, rows: int, features: int, target: str) -> None:
    found = json.loads(run("inspect", f"openml:{number}", "--format", "json"))
    assert (found["rows"], len(found["columns"]), found["target"]) == (
        rows,
        features,
        target,
    )


@pytest.mark.parametrize("number", [40589, 42074])
@pytest.mark.usefixtures("openml")
def test_a_set_without_one_label_needs_a_target(number: int) -> None:
    outcome = subprocess.run(
        [BINARY, "inspect", f"openml:{number}"],
        check=False,
        capture_output=True,
        text=True,
    )
    assert outcome.returncode == 2
    assert "--target" in outcome.stderr


def test_a_terminal_gets_no_raw_control_characters_and_a_pipe_gets_the_label(tmp_path: Path) -> None:
    data, model = tmp_path / "data.csv", tmp_path / "model"
    data.write_text("x,class\n1,\x1b[2Ja\n")
    run("fit", data, "--learner", "cart", "--out", model)
    assert run("predict", model, data) == "prediction\n\x1b[2Ja\n"
    screen, terminal = os.openpty()
    subprocess.run([BINARY, "predict", model, data], check=True, stdout=terminal)
    os.close(terminal)
    with open(screen, "rb") as shown:
        assert [shown.readline(), shown.readline()] == [b"prediction\r\n", b"\\u001b[2Ja\r\n"]
