"""The plates, and what each shows."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class View:
    name: str
    place: Literal["country", "forest", "village", "town", "motorway"]
    sky: Literal["sunny", "low-sun", "overcast", "night"]
    bend_per_km: float = 0.0  # positive turns right
    sun_bearing_deg: float = 140.0  # clockwise from straight ahead
    focal_px: float = 900.0
    camera_height_m: float = 1.35
    pitch_up_deg: float = 2.0
    wet: bool = False
    autumn: bool = False


VIEWS = (
    View("country-sunny", "country", "sunny", 0.6, 130),
    View("country-bend", "country", "overcast", -4.0, focal_px=1000, pitch_up_deg=3),
    View("country-evening", "country", "low-sun", 2.2, 250, camera_height_m=1.5, autumn=True),
    View("forest-bend", "forest", "sunny", 4.5, 200, focal_px=820, pitch_up_deg=3.5),
    View("village-sunny", "village", "sunny", -2.5, 220, pitch_up_deg=3),
    View("village-wet", "village", "overcast", 1.5, focal_px=850, wet=True, autumn=True),
    View("town-sunny", "town", "sunny", 0.8, 205, focal_px=800, pitch_up_deg=4),
    View("town-overcast", "town", "overcast", -1.8, camera_height_m=1.6, pitch_up_deg=3),
    View("motorway-sunny", "motorway", "sunny", -0.7, 110, focal_px=1050, pitch_up_deg=1.5),
    View("motorway-overcast", "motorway", "overcast", 1.0, camera_height_m=1.25, pitch_up_deg=2.5),
    View("town-night", "town", "night", 1.2, focal_px=850, pitch_up_deg=3),
    View("country-night", "country", "night", -1.5),
)
