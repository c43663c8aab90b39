import numpy as np
import pytest
from scipy import stats

from exam.simulation import NOISES, simulated_pair, trials
from exam.toy_sets import detections_of, paper_exam
from signstage.errors import InputError
from signstage.exam.history import History
from signstage.exam.matching import match
from signstage.exam.results import OVERALL, Results, compare
from signstage.exam.scores import score
from signstage.exam.significance import Difference, as_a_family, difference, permutation_p

BOX = (10, 10, 40, 40)


@pytest.mark.parametrize("noise", ["mostly seeds", "mostly drives"])
def test_noise_of_either_kind_is_not_taken_for_a_difference(noise):
    """benchmarks/datasets_compare.py runs 1,000 pairs. A test that forgot either kind would claim a third."""
    assert (
        np.mean([each.verdict != "no clear difference" for each in trials(NOISES[noise], 0, 150, 0)]) <= 0.1
    )


def test_a_true_gap_is_found():
    assert (
        np.mean([each.verdict == "better" for each in trials(NOISES["seeds and drives alike"], 0.6, 50, 0)])
        >= 0.8
    )


def test_too_few_drives_or_seeds_are_said():
    rng, noise = np.random.default_rng(0), NOISES["ten drives"]
    assert difference(*simulated_pair(rng, noise | {"drives": 5}, 3)).verdict == "too few drives"
    baseline, other = simulated_pair(rng, noise, 3)
    assert difference(baseline[:2], other).verdict == "too few seeds"
    assert (difference(baseline, other).verdict, difference(other, baseline).verdict) == ("better", "worse")


def test_the_permutation_test_is_scipys():
    gaps = np.random.default_rng(0).normal(0.5, 1, 10)
    assert permutation_p(gaps) == pytest.approx(
        stats.permutation_test([gaps], np.mean, permutation_type="samples").pvalue
    )


def test_trying_many_arms_costs_significance():
    family = as_a_family([Difference(gap=1, verdict="better", p=p) for p in (0.03, 0.001, 0.04)])
    assert [each.verdict for each in family] == ["no clear difference", "better", "no clear difference"]


def write_score(path, found_share, seed, frame_count=120, size_px=1280):
    exam = paper_exam([[("a", BOX)]] * frame_count, ["a"], drives=np.arange(frame_count) % 12)
    found = [
        [(*BOX, 0.9, 0)] * int(draw < found_share) for draw in np.random.default_rng(seed).random(frame_count)
    ]
    result = score(exam, match(exam, detections_of(found, ["a"])), path.name, History())
    result.model, result.size_px = str(seed), size_px
    path.parent.mkdir(exist_ok=True)
    path.write_text(Results(exam=exam.card, scores=[result]).model_dump_json())
    return path


def test_folders_of_scores_are_arms_and_copies_are_not_seeds(tmp_path):
    for seed in range(3):
        write_score(tmp_path / f"old/{seed}.json", 0.4, seed)
        write_score(tmp_path / f"new/{seed}.json", 0.9, seed + 3)
        write_score(tmp_path / f"copies/{seed}.json", 0.9, 7)
    differences = compare([tmp_path / name for name in ("old", "new", "copies")]).differences
    assert {arm: each[OVERALL].verdict for arm, each in differences.items()} == {
        "new": "better",
        "copies": "too few seeds",
    }


def test_scores_from_different_exams_are_never_compared(tmp_path):
    with pytest.raises(InputError, match="different exams"):
        compare(
            [
                write_score(tmp_path / "a.json", 0.5, 0),
                write_score(tmp_path / "b.json", 0.5, 1, frame_count=119),
            ]
        )
