"""format1/ holds the JSON of a two-step experiment on toy sets, as version 0.1.0 wrote it."""

import json
from pathlib import Path

from signstage.exam.history import History
from signstage.exam.report import describe
from signstage.exam.results import compare, read_results

STORED = Path(__file__).parent / "format1"


def test_results_and_scores_open_whole():
    for file in (STORED / "results.json", STORED / "real/seed-0/score.json"):
        results, stored = read_results(file), json.loads(file.read_text())
        assert results.model_dump(mode="json", exclude_unset=True) == stored
        assert not results.exam.validation
        assert describe(results)[0].title == "Exam 41cfa2e5ff6c"
    assert compare([STORED]).differences["library"]["all judged classes"].verdict == "too few drives"


def test_the_history_inside_weights_opens_whole():
    text = (STORED / "history.json").read_text()
    assert History.model_validate_json(text).model_dump(mode="json", exclude_unset=True) == json.loads(text)
