"""Several windows in one render call, for a device on which a call costs more than the rays between them."""

from collections.abc import Sequence
from dataclasses import replace

from signstage.run.blender import Trace, Traced
from signstage_blender.shot import Job, Window

# A GPU traces some hundreds of millions of rays a second, and needs some milliseconds to start and collect
# a render. This is an estimate from those magnitudes: it has not been timed on one.
GPU_CALL_COST_RAYS = 2_000_000


def trace_batched(job: Job, call_cost_rays: float, trace: Trace) -> list[Traced]:
    """The job's own windows, cut from as few larger ones as pay."""
    hosts = _hosts(job.windows, call_cost_rays)
    batches = tuple(dict.fromkeys(hosts))
    traced = dict(zip(batches, trace(replace(job, windows=batches)), strict=True))
    return [_cut(traced[host], host, window) for window, host in zip(job.windows, hosts, strict=True)]


def _hosts(windows: Sequence[Window], call_cost_rays: float) -> list[Window]:
    """For each window, the one that it is traced in. Neighbours join, from left to right."""
    groups: list[tuple[Window, list[int]]] = []
    for index, window in sorted(enumerate(windows), key=lambda entry: (_kind(entry[1]), entry[1].left_px)):
        host, members = groups[-1] if groups else (window, [])
        if members and _kind(host) == _kind(window):
            joined = _joined(host, window)
            if joined.rays < host.rays + window.rays + call_cost_rays:
                groups[-1] = joined, [*members, index]
                continue
        groups.append((window, [index]))
    host_of = {index: host for host, members in groups for index in members}
    # In the job's order, since Cycles synchronises again whenever the layer changes.
    return [host_of[index] for index in range(len(windows))]


def _kind(window: Window) -> tuple[str, int, int]:
    return window.layer, window.column_px, window.row_px


def _joined(first: Window, second: Window) -> Window:
    pair = first, second
    left_px, top_px = min(w.left_px for w in pair), min(w.top_px for w in pair)
    return replace(
        first,
        left_px=left_px,
        top_px=top_px,
        columns=max((w.left_px - left_px) // w.column_px + w.columns for w in pair),
        rows=max((w.top_px - top_px) // w.row_px + w.rows for w in pair),
        samples=max(w.samples for w in pair),
    )


def _cut(traced: Traced, host: Window, window: Window) -> Traced:
    row = (window.top_px - host.top_px) // host.row_px
    column = (window.left_px - host.left_px) // host.column_px
    part = slice(row, row + window.rows), slice(column, column + window.columns)
    return Traced(traced.rgb[part], traced.coverage[part], traced.depth_m[part])
