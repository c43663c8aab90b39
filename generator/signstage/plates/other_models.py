"""A user's own Hugging Face depth or segmentation model, in place of the built-in estimate."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from signstage.pictures import Array
from signstage.plates.backbone import ModelError, load_pretrained, on_best_device, require_footage
from signstage.plates.heads import Surface

# The class names of Cityscapes, ADE20K, Mapillary Vistas and COCO-Stuff.
NAMES = {
    Surface.ROAD: "road, route, lane marking, crosswalk, service lane, bike lane, manhole",
    Surface.SKY: "sky, clouds",
    Surface.VEHICLE: "car, truck, bus, van, train, on rails, caravan, trailer, other vehicle, motorcycle, "
    "minibike, bicycle, person, rider, bicyclist, motorcyclist, other rider",
    Surface.VERGE: "sidewalk, pavement, terrain, grass, earth, ground, field, sand, dirt, gravel, path, "
    "curb, parking, pedestrian area, rail track, snow",
    Surface.BONNET: "ego vehicle, car mount",
}
_SURFACE_BY_NAME = {name: surface for surface, names in NAMES.items() for name in names.split(", ")}


def segment(name: str, rgb: Array) -> Array:
    """uint8 values of Surface, the size of `rgb`."""
    processor, model = _load(name, "AutoModelForSemanticSegmentation")
    surfaces = np.zeros(max(model.config.id2label) + 1, np.uint8)
    for number, label in model.config.id2label.items():
        word = label.lower().replace("_", " ").partition(",")[0].partition("-")[0].strip()
        surfaces[number] = _SURFACE_BY_NAME.get(word, Surface.UPRIGHT)
    if Surface.ROAD not in surfaces:
        raise ModelError(f"{name}: this model has no class named 'road'; use one trained on street scenes")
    logits = _run(processor, model, rgb).logits[0].float().cpu().numpy()
    # Classes are merged before they are enlarged: a model may have 150.
    scores = [logits[surfaces == surface].max(axis=0, initial=-1e4) for surface in Surface]
    return np.asarray(np.argmax([cv2.resize(score, rgb.shape[1::-1]) for score in scores], axis=0), np.uint8)


def nearness(name: str, rgb: Array) -> Array:
    """Inverse depth, up to a scale and an offset, the size of `rgb`."""
    processor, model = _load(name, "AutoModelForDepthEstimation")
    answer = cv2.resize(
        _run(processor, model, rgb).predicted_depth[0].float().cpu().numpy(), rgb.shape[1::-1]
    )
    # Metric models answer in metres, relative ones in inverse depth. The road is nearest at the bottom.
    upper, lower = np.array_split(answer, 2)
    in_metres = np.median(lower) < np.median(upper)
    return np.asarray(1 / np.maximum(answer, 0.1) if in_metres else answer)


def _run(processor: Any, model: Any, rgb: Array) -> Any:
    import torch

    with torch.inference_mode():
        return model(**processor(images=rgb, return_tensors="pt").to(model.device))


@cache
def _load(name: str, kind: str) -> tuple[Any, Any]:
    require_footage("torch", "transformers")
    import transformers

    model = load_pretrained(getattr(transformers, kind).from_pretrained, name)
    return load_pretrained(transformers.AutoImageProcessor.from_pretrained, name), on_best_device(model)
