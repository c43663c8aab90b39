"""The devices to train on, and how many loaders this machine or container can feed."""

import os
import shutil
from pathlib import Path

import cv2
import psutil
import torch

from signstage.errors import InputError

MAX_LOADERS = 8
CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_TRAINER_BYTES = 4e9
_LOADER_BYTES = 0.6e9
_BATCHES_QUEUED, _BATCHES_BUFFERED = 4, 8  # by each of Ultralytics' loaders


def pick_devices(wanted: str) -> list[str]:
    """`auto`, or a list such as `0,1`, `cpu` or `mps`. A GPU that was asked for and is absent is an error."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = gpus + ["mps"] * torch.backends.mps.is_available()
    if wanted.strip().lower() == "auto":
        return present or ["cpu"]
    devices = []
    for name in (part.strip().lower() for part in wanted.split(",")):
        named = gpus if name in ("cuda", "gpu") else [f"cuda:{name}" if name.isdecimal() else name]
        if not named or not {*named} <= {*present, "cpu"}:
            raise InputError(
                f"device '{name}' is not here; use auto, or one of {', '.join([*present, 'cpu'])}"
            )
        devices += named
    return devices


def has_bfloat16(device: str) -> bool:
    return device.startswith("cuda") and torch.cuda.get_device_capability(device)[0] >= 8


def use_cores(share: float = 1.0) -> None:
    """Give torch this share of the container's cores, and no more than OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = max(1, int(cv2.getNumberOfCPUs() * share))
    torch.set_num_threads(min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores)


def memory_bytes() -> int:
    """psutil alone gives the host's memory, and a container that trusts it is killed."""
    limits = [
        text for file in CGROUP_LIMITS if file.is_file() and (text := file.read_text().strip()).isdecimal()
    ]
    return min([psutil.virtual_memory().total, *map(int, limits)])


def loader_count(batch: int, size_px: int, trainings: int) -> int:
    """Loader processes for each of several trainings at once. With 0, a training loads for itself."""
    batch_bytes = batch * size_px**2 * 3
    spare = 0.8 * memory_bytes() / trainings - _TRAINER_BYTES
    limits = [
        MAX_LOADERS,
        cv2.getNumberOfCPUs() / trainings - 1,
        spare / (_LOADER_BYTES + (_BATCHES_QUEUED + _BATCHES_BUFFERED) * batch_bytes),
    ]
    if Path("/dev/shm").is_dir():  # batches pass through it, and Docker gives it 64 MB
        limits.append(shutil.disk_usage("/dev/shm").free / trainings / ((_BATCHES_QUEUED + 2) * batch_bytes))
    return max(0, int(min(limits)))
