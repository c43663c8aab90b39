import json
import subprocess
import sys

import numpy as np
import pytest

from limits import oversized
from signstage.datasets.readers.yolo_rows import read_labels
from signstage.documents import parse_document
from signstage.pictures import encode, picture_size, read_rgb


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the caps are Linux's")
    command = [sys.executable, oversized.__file__, tmp_path_factory.mktemp("oversized")]
    ended = subprocess.run(command, capture_output=True, text=True)
    messages = {name: message for name, message, _ in map(json.loads, ended.stdout.splitlines())}
    return messages, f"the reader ended with {ended.returncode}: {ended.stderr[-2000:]}"


@pytest.mark.parametrize("name", oversized.CASES)
def test_a_file_past_a_limit_is_refused_under_a_cap_on_memory_and_time(capped, name):
    messages, ending = capped
    assert name in messages, ending
    assert "oversized" in messages[name], "the message names no file"
    assert oversized.CASES[name][2] in messages[name]


def test_files_at_a_limit_are_read(tmp_path):
    assert parse_document(b"a: " + b"[" * 31 + b"]" * 31, tmp_path).data
    assert picture_size(tmp_path, oversized.png_header(10_000, 8_000)) == (10_000, 8_000)
    assert read_rgb(tmp_path, encode(np.zeros((1, 32_000), np.uint8), ".png")).shape == (1, 32_000, 3)
    (tmp_path / "a.txt").write_text("".join(f"0 {n / 5000} .5 .1 .1\n" for n in range(5000)))
    assert len(read_labels(tmp_path / "a.txt", ["a"], (100, 100))) == 5000
    (tmp_path / "a.svg").write_text(oversized.svg("<g>" * 199 + '<circle r="2"/>' + "</g>" * 199))
    oversized.artwork(tmp_path / "a.svg")
