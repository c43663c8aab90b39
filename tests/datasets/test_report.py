import os
import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from exam.toy_sets import toy_set
from signstage.cli import app
from signstage.datasets import open_set
from signstage.datasets.pages import write_page
from signstage.datasets.report import audit
from signstage.errors import InputError


def flags(labelled, against=None, size_px=640):
    return " ".join(audit(open_set(labelled), against and open_set(against), size_px, {}, {})[0].notes)


def test_mismatches_are_flagged_and_likeness_is_not(tmp_path):
    ours, alike = toy_set(tmp_path / "ours", 0, {"train": 40}), toy_set(tmp_path / "alike", 1, {"train": 40})
    far = toy_set(tmp_path / "far", 2, {"train": 40}, shown=("stop", "rare"), size_px=(128, 128))
    assert flags(ours, alike) == "Nothing to flag."
    assert re.search(r"signs are (1\.9|2|2\.1) times as large", flags(ours, far))
    assert "lacks classes that far has boxes of (rare)" in flags(ours, far)
    assert "100% of its signs are too small to see at 32 px" in flags(far, size_px=32)


def test_a_class_name_stays_text_in_a_real_browser(tmp_path):
    page = tmp_path / "page.html"
    labelled = toy_set(tmp_path / "set", 0, {"train": 6}, names=["stop", "<b>x", "$\\x$ [red]\x1b[2J"])
    result = CliRunner().invoke(app, ["data", "report", str(labelled), "--page", str(page)])
    assert "<b>x" in result.output
    assert "$\\x$ [red]?[2J" in result.output
    assert "<b>" not in page.read_text()
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    options = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    options += " --disable-component-update --disable-sync --dump-dom" + " --no-sandbox" * (os.geteuid() == 0)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    command = [browser, *options.split(), offline, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert '<th scope="row">&lt;b&gt;x</th>' in dom
    assert "</b>" not in dom


def test_a_page_replaces_only_a_page(tmp_path):
    write_page(tmp_path / "page.html", "one", [])
    write_page(tmp_path / "page.html", "two", [])
    (tmp_path / "index.html").write_text("<p>mine")
    with pytest.raises(InputError, match="not a signstage report"):
        write_page(tmp_path / "index.html", "three", [])
    assert (tmp_path / "index.html").read_text() == "<p>mine"
