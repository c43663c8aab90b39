"""How often `compare` claims a difference that is not there, and finds one that is."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from exam.simulation import NOISES, calibrate

PAIRS = 1000

for name, noise in NOISES.items():
    false_claims, found, errors = calibrate(noise, PAIRS)
    print(
        f"{name:24} false claims {false_claims:5.1%}   gaps of {errors:.1f} standard errors found "
        f"{found:5.1%}",
        flush=True,
    )
