"""DINOv2 features: the one pretrained network that every built-in estimate is read from."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np

from signstage.errors import InputError, require_extra
from signstage.pictures import Array

MODEL = "facebook/dinov2-small"
PATCH_PX = 14
PATCHES_PER_FRAME = 1100  # about a second on one core
LAYERS = (5, 9, 12)  # early ones keep colour and outline, late ones say what a thing is
IMAGENET_MEAN, IMAGENET_STD = (
    np.array([0.485, 0.456, 0.406], np.float32),
    np.array([0.229, 0.224, 0.225], np.float32),
)


class ModelError(InputError):
    """A model cannot be used. No file is at fault, so skipping files would not help."""


def frame_features(rgb: Array) -> tuple[Array, Array]:
    """A frame's grid of patch features (rows, columns, features), and one vector for all of it."""
    aspect = rgb.shape[1] / rgb.shape[0]
    rows = min(max(round(math.sqrt(PATCHES_PER_FRAME / aspect)), 8), PATCHES_PER_FRAME // 8)
    columns = round(PATCHES_PER_FRAME / rows)
    small = cv2.resize(rgb, (columns * PATCH_PX, rows * PATCH_PX), interpolation=cv2.INTER_AREA)
    patches, whole = features(small[None])
    return patches[0], whole[0]


def features(batch_rgb: Array) -> tuple[Array, Array]:
    """The same for a stack of pictures whose sides are whole numbers of patches."""
    tokens = forward(batch_rgb)
    count, height, width = batch_rgb.shape[:3]
    return tokens[:, 1:].reshape(count, height // PATCH_PX, width // PATCH_PX, -1), tokens[:, 0]


def forward(batch_rgb: Array) -> Array:
    model = _model()
    import torch

    pixels = torch.from_numpy((batch_rgb.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_STD)
    with torch.inference_mode():
        states = model(pixels.permute(0, 3, 1, 2).to(model.device), output_hidden_states=True).hidden_states
        layers = [torch.nn.functional.layer_norm(states[at], states[at].shape[-1:]) for at in LAYERS]
        return np.asarray(torch.cat(layers, dim=-1).cpu().numpy())


def load_pretrained(loader: Callable[..., Any], name: str) -> Any:
    """Something from the Hugging Face cache or a folder; the network is asked only if it is in neither."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    for local in (True, False):
        try:
            return loader(name, local_files_only=local, trust_remote_code=False)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
    raise ModelError(f"{name}: cannot load this model ({reason}); check its name and your connection")


def require_footage(*modules: str) -> None:
    try:
        require_extra("footage", *modules)
    except InputError as error:
        raise ModelError(f"{error} (analysing footage needs it; an analysed library does not)") from None


def on_best_device(model: Any) -> Any:
    import torch

    return model.eval().to("cuda" if torch.cuda.is_available() else "cpu")


@cache
def _model() -> Any:
    require_footage("torch", "transformers")
    from transformers import Dinov2Model

    return on_best_device(load_pretrained(Dinov2Model.from_pretrained, MODEL))
