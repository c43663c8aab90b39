"""The thin trainer, and the only code that imports Ultralytics.

Ultralytics reads these settings once, when it is imported, so they are made here first. A program may have
imported it earlier, so the safety of `weights` and the silence of `trainer` do not rest on them.
"""

import os

from PIL import Image

from signstage.errors import require_extra
from signstage.files import cache_folder

require_extra("train", "torch", "ultralytics")

os.environ.update(
    YOLO_OFFLINE="1",  # no telemetry, no probe for a network
    YOLO_AUTOINSTALL="0",
    YOLO_VERBOSE="0",
    YOLO_CONFIG_DIR=str(cache_folder("ultralytics")),  # not the user's own settings and API keys
    ULTRALYTICS_SAFE_LOAD="1",  # weights and model files never run code
    NO_ALBUMENTATIONS_UPDATE="1",
)
# Unless told otherwise, Ultralytics holds torch to one thread.
os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count()))

# Importing it also patches Pillow, which then answers any damaged picture by importing a HEIF plug-in.
_plain_open = Image.open
import ultralytics  # noqa: E402, F401

Image.open = _plain_open
