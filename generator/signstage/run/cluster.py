"""Rendering on a Ray cluster. Ray places the batches, and runs again those of a node that is lost."""

import logging
import os
import socket
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from signstage.errors import InputError, SignstageError
from signstage.manifest import read_manifest
from signstage.progress import say
from signstage.run.crew import FRAMES_A_GPU, Crew
from signstage.run.folder import SetFolder
from signstage.run.frames import in_order
from signstage.run.writer import FrameWriter, Outcome

FRAMES_A_CPU_BATCH, FRAMES_A_GPU_BATCH = 4, 32
BATCH_RETRIES = 10
CONNECT_PATIENCE_S, CLIENT_PORT = 15.0, 10001

# Ray keeps its worker processes between tasks, so each keeps its Blender.
_crews: dict[tuple[Any, ...], Crew] = {}


def _crew(blender: Path | None, device: str) -> Crew:
    import ray

    # Ray hides the other GPUs from each task, by a variable that differs with their maker.
    key = blender, device, tuple(ray.get_gpu_ids())
    if key not in _crews or _crews[key].stopped:
        while _crews:
            _crews.popitem()[1].close()
        cores = 1 if device == "cpu" else FRAMES_A_GPU
        try:
            _crews[key] = Crew(blender, device, workers=1, cores=cores).ready()
        except SignstageError as error:
            raise type(error)(f"Ray node {socket.gethostname()}: {error}") from None
    return _crews[key]


def _greet(blender: Path | None, device: str) -> tuple[str, str]:
    crew = _crew(blender, device)
    return crew.version, crew.description


def _render_batch(folder: SetFolder, numbers: list[int], blender: Path | None, device: str) -> list[Outcome]:
    if read_manifest(folder.root) is None:
        raise InputError(
            f"{folder.root}: Ray node {socket.gethostname()} cannot see this folder; "
            "put it and the inputs on shared storage"
        )
    crew = _crew(blender, device)
    return list(in_order(FrameWriter(folder), numbers, crew))


def _knock(address: str) -> None:
    """Ray would retry a wrong address for many minutes."""
    if address in ("auto", "local"):
        return
    is_client = address.startswith("ray://")
    place = urlsplit(address if is_client else f"//{address}")
    port = place.port or (CLIENT_PORT if is_client else None)
    if not (place.hostname and port):
        raise ValueError("expected HOST:PORT or auto")
    socket.create_connection((place.hostname, port), CONNECT_PATIENCE_S).close()


def render_on_ray(
    address: str, folder: SetFolder, numbers: Iterator[int], blender: Path | None, device: str
) -> Generator[Outcome, None, None]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    if blender is not None and blender.is_file():
        blender = blender.absolute()  # the nodes work in another folder
    try:
        _knock(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (RuntimeError, ray.exceptions.RayError) as error:  # another version of Ray, or a wrong token
        raise InputError(f"--ray {address}: {' '.join(str(error).split())}") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"--ray {address}: no Ray cluster answers ({error}); start one with `ray start --head`"
        ) from None
    try:
        has_gpus = ray.cluster_resources().get("GPU", 0) > 0
        if device not in ("auto", "cpu") and not has_gpus:
            raise InputError(f"--device {device}: the Ray cluster has no GPU; add one, or use --device cpu")
        if device == "auto":
            device = "gpu" if has_gpus else "cpu"
        resource, size = ("CPU", FRAMES_A_CPU_BATCH) if device == "cpu" else ("GPU", FRAMES_A_GPU_BATCH)
        remote = ray.remote(num_gpus=int(resource == "GPU"), max_calls=0, max_retries=BATCH_RETRIES)
        version, description = ray.get(remote(_greet).remote(blender, device))
        say(f"Ray, with {ray.cluster_resources()[resource]:.0f} {resource}s. On each: {description}")
        folder.prepare(version)
        shared, render_batch = ray.put(folder), remote(_render_batch)
        pending: list[Any] = []
        while True:
            # Counted afresh, since nodes come and go.
            while len(pending) < 2 * ray.cluster_resources().get(resource, 1) and (
                batch := list(islice(numbers, size))
            ):
                pending.append(render_batch.remote(shared, batch, blender, device))
            if not pending:
                return
            done, pending = ray.wait(pending)
            yield from ray.get(done[0])
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if isinstance(cause, SignstageError | OSError):
            raise cause from None
        last_line = str(error).strip().splitlines()[-1]
        fix = (
            "Install this signstage on every node"
            if "No module named" in last_line
            else "Run again to resume"
        )
        raise SignstageError(f"Ray failed: {last_line}. {fix}") from None
    finally:
        ray.shutdown()
