import json
import shutil
from pathlib import Path

import pytest

from exam.toy_sets import TINY_MODEL, toy_set
from signstage.errors import InputError
from signstage.training.experiment import read_experiment
from signstage.training.plan import make_plan

STORED = Path(__file__).parents[1] / "exam/format1"
EXPERIMENT = """
{real: real, model: tiny.yaml, arms: real, seeds: 1, steps: 2, batch: 2, size_px: 64, exam_size_px: 64,
 exam: exam, out: out}
"""


def test_a_format_1_run_is_taken_up_where_it_stopped(tmp_path):
    toy_set(tmp_path / "real", 1, {"train": 12})
    toy_set(tmp_path / "exam", 3, {"train": 8}, drives=2)
    (tmp_path / "tiny.yaml").write_text(TINY_MODEL)
    (tmp_path / "e.yaml").write_text(EXPERIMENT)
    shutil.copytree(STORED, tmp_path / "out")
    [run] = make_plan(read_experiment(tmp_path / "e.yaml")).runs
    assert run.settings == json.loads(run.record.read_text())["settings"]
    assert run.history.method == json.loads((STORED / "history.json").read_text())["method"]
    assert (run.steps_left(), run.chosen_round(run.stages[0])["steps"]) == (0, 2)
    with pytest.raises(InputError, match="'rate' has changed"):
        make_plan(read_experiment(tmp_path / "e.yaml", ["rate=0.5"]))
