import pytest

from exam.toy_sets import TINY_MODEL, toy_set

pytest.importorskip("signstage.training.trainer")  # it imports Ultralytics, with its network switched off

from signstage.training.experiment import read_experiment
from signstage.training.plan import make_plan

ALL_SHOWN = ("rare", "<b>x", "stop")
EXPERIMENT = """
real: real
renders: renders
exam: exam
model: tiny.yaml
seeds: 1
steps: 20
batch: 8
size_px: 64
exam_size_px: 64
rate: 0.01
"""


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Real frames that have no box of `rare`, renders that number their classes otherwise, and an exam."""
    root = tmp_path_factory.mktemp("it's [home]")
    toy_set(root / "real", 1, {"train": 60, "val": 30}, names=["stop", "<b>x", "rare"])
    toy_set(root / "renders", 2, {"train": 60, "val": 30}, ALL_SHOWN, rendered=True)
    toy_set(root / "exam", 3, {"train": 24}, ALL_SHOWN)
    with next(root.glob("real/images/train/*.jpg")).open("ab") as picture:
        picture.write(b"bytes after the end mark")
    for picture in root.glob("real/images/train/*.jpg"):
        picture.with_suffix(".npy").write_bytes(b"the user's own array")
    with (root / "real/data.yaml").open("a") as data:
        data.write(
            "test: missing\ndownload: open(__import__('os').environ['SIGNSTAGE_CACHE'] + '/ran', 'w')\n"
        )
    (root / "tiny.yaml").write_text(TINY_MODEL)
    (root / "experiment.yaml").write_text(EXPERIMENT)
    return root


@pytest.fixture
def plan_with(home, tmp_path):
    def plan(*assignments):
        return make_plan(read_experiment(home / "experiment.yaml", [f"out={tmp_path / 'out'}", *assignments]))

    return plan
