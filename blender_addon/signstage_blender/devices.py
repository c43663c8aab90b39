"""Which processor Cycles runs on."""

from typing import Any

import bpy

from .shot import GPU_KINDS

NO_GPU_AT_ALL = (
    "check the driver and the job's GPUs, try Blender's own build (a distribution's may have no GPU "
    "kernels), or use --device cpu"
)


class DeviceError(Exception):
    """The device that was asked for is not here."""


def _preferences() -> Any:
    return bpy.context.preferences.addons["cycles"].preferences


def gpus(kind: str) -> list[Any]:
    """Cycles lists the CPU under every kind, and refuses kinds that it was built without."""
    built = [entry[0] for entry in _preferences().get_device_types(bpy.context)]
    if kind.upper() not in built:
        return []
    return [
        device for device in _preferences().get_devices_for_type(kind.upper()) if device.type == kind.upper()
    ]


def use_device(wanted: str, index: int, threads: int) -> tuple[str, list[str]]:
    """Run on GPU number `index` of the first kind found. Return that kind, and the names of all its GPUs."""
    scene = bpy.context.scene
    scene.render.threads_mode, scene.render.threads = "FIXED", threads
    kinds = {"auto": GPU_KINDS, "gpu": GPU_KINDS, "cpu": ()}.get(wanted, (wanted,))
    for kind in kinds:
        if found := gpus(kind):
            chosen = found[index % len(found)].id
            _preferences().compute_device_type = kind.upper()
            for device in _preferences().devices:
                device.use = device.id == chosen
            scene.cycles.device = "GPU"
            return kind, [device.name for device in found]
    if wanted not in ("auto", "cpu"):
        present = [kind for kind in GPU_KINDS if gpus(kind)]
        fix = f"use --device {present[0]}" if present else NO_GPU_AT_ALL
        raise DeviceError(f"Blender finds no {wanted} device; {fix}")
    scene.cycles.device = "CPU"
    return "cpu", []
