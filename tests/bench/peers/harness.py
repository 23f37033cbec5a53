"""What all peers share: their input, in Tessera's formats, and the clock."""

import json
import shlex
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # Of NumPy, CuPy, PyTorch or JAX.


@dataclass
class Image:
    samples: Array  # By frame, z, y, x and channel.
    axes: Array  # Column i is the step of index i, in LPS mm.
    origin: Array

    @property
    def voxels(self) -> Array:
        return self.samples[0, ..., 0]

    @property
    def spacing(self) -> Array:
        return np.linalg.norm(self.axes, axis=0)

    @property
    def direction(self) -> Array:
        return np.ascontiguousarray(self.axes / self.spacing)


@dataclass
class Job:
    """One case of the benchmark, for one peer."""

    inputs: list[str]
    flags: str
    data: Path
    device: str
    threads: int

    def image(self, index: int = 0) -> Image:
        with open(self.inputs[index], "rb") as file:
            header = json.loads(file.readline())
            shape = (header["frames"], *header["size"][::-1], header["channels"])
            samples = np.fromfile(file, header["type"]).reshape(shape)
        return Image(samples, np.array(header["axes"], float).T, np.array(header["origin"], float))

    def lists(self, flag: str) -> list[list[float]]:
        """The comma-separated numbers of each use of a flag."""
        words = shlex.split(self.flags)
        return [[float(n) for n in words[i + 1].split(",")] for i, word in enumerate(words) if word == f"--{flag}"]

    def number(self, flag: str, default: float) -> float:
        return (self.lists(flag) or [[default]])[0][0]


@dataclass
class Timing:
    compute_ms: float
    total_ms: float
    result: Any

    def row(self, quality: str, note: str) -> dict[str, Any]:
        return {"compute_ms": self.compute_ms, "total_ms": self.total_ms, "quality": quality, "note": note}


def time_once(work: Callable[[], Any]) -> Timing:
    start = time.perf_counter()
    result = work()
    milliseconds = 1000 * (time.perf_counter() - start)
    return Timing(milliseconds, milliseconds, result)


def time_cpu(work: Callable[[], Any]) -> Timing:
    times: list[float] = []
    while wants_more(times):
        last = time_once(work)
        times.append(last.total_ms)
    return Timing(statistics.median(times), statistics.median(times), last.result)


def time_gpu(
    upload: Callable[[], Any], work: Callable[[Any], Any], download: Callable[[Any], Any], wait: Callable[[Any], Any]
) -> Timing:
    """Warms up once, then times `work` alone and with its transfers. `wait` blocks until its argument is ready."""
    download(work(upload()))
    computes: list[float] = []
    totals: list[float] = []
    while wants_more(totals):
        start = time.perf_counter()
        wait(data := upload())
        uploaded = time.perf_counter()
        wait(result := work(data))
        computes.append(1000 * (time.perf_counter() - uploaded))
        result = download(result)
        totals.append(1000 * (time.perf_counter() - start))
    return Timing(statistics.median(computes), statistics.median(totals), result)


def wants_more(times_ms: list[float]) -> bool:
    """One run if it takes over 5 s; otherwise three, and up to 25 while they fit in a second."""
    return not times_ms or (times_ms[0] <= 5000 and (len(times_ms) < 3 or (len(times_ms) < 25 and sum(times_ms) < 1e3)))
