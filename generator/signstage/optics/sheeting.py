"""Retroreflective sheeting: L = R_A E cos^2, for E lux facing the lamp and the entrance angle.

R_A, in cd/lx/m2, falls with the angle between lamp and eye. It is fitted as two GGX lobes about the
way back to the viewer, each giving weight * D(angle / 2) / 4.
"""

import math
from functools import cache

import numpy as np

OBSERVATION_DEG = (0.2, 0.33, 2.0)
# White sheeting at those angles. These are nominal figures, not checked against a standard's text.
RETROREFLECTION = {"RA1": (70.0, 50.0, 5.0), "RA2": (250.0, 180.0, 5.0), "RA3": (500.0, 330.0, 8.0)}
WIDE_ALPHA = 0.025


def _lobe(alpha: float, observation_deg: float) -> float:
    half = math.radians(observation_deg) / 2
    return 1 / (4 * math.pi * alpha**2 * math.cos(half) ** 4 * (1 + (math.tan(half) / alpha) ** 2) ** 2)


@cache
def retro_lobes(sheeting: str) -> tuple[tuple[float, float], ...]:
    """Weight and alpha of the two lobes that pass through a class's three figures; none for plain paint."""
    if sheeting not in RETROREFLECTION:
        return ()
    figures = np.array(RETROREFLECTION[sheeting])

    def fit(narrow_alpha: float) -> tuple[float, tuple[tuple[float, float], ...]]:
        alphas = narrow_alpha, WIDE_ALPHA
        lobes = np.array([[_lobe(alpha, angle) for alpha in alphas] for angle in OBSERVATION_DEG])
        weights, misfit = np.linalg.lstsq(lobes / figures[:, None], np.ones(3), rcond=None)[:2]
        return misfit[0], tuple(zip(weights.tolist(), alphas, strict=True))

    return min(fit(alpha) for alpha in np.linspace(0.002, 0.008, 121).tolist())[1]


def retroreflection(lobes: tuple[tuple[float, float], ...], observation_deg: float) -> float:
    return sum(weight * _lobe(alpha, observation_deg) for weight, alpha in lobes)
