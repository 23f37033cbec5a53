"""Prints what a call from Python adds to a task's own time, and with CuPy what a round trip on the card takes."""

import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import tessera


def timed(call: Callable[[], Any], repeats: int) -> tuple[float, float]:
    """The medians of the whole call and of what is not the task's own run, in ms."""
    wholes, added = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        wholes.append(1000 * (time.perf_counter() - start))
        added.append(wholes[-1] - result.report["runs"][0]["total_ms"])
        # Or the next call would be charged with freeing it.
        del result
    return statistics.median(wholes), statistics.median(added)


def segment(array: Any) -> Any:
    return tessera.watershed(array, regions=30)  # type: ignore[attr-defined]


def round_trip(array: Any) -> Any:
    """Taking the labels runs one more kernel, which gives each voxel its region's number."""
    result = segment(array)
    importlib.import_module("cupy").from_dlpack(result.labels)
    return result


def show(title: str, call: Callable[[Any], Any], array: Any, repeats: int) -> None:
    whole, added = timed(lambda: call(array), repeats)
    print(f"{title}: {whole:.2f} ms, of which {added:.2f} are not the task's own")


def main() -> None:
    tiny = np.random.default_rng(1).integers(0, 99, (8, 8, 8), np.int16)
    show("a tiny array", segment, tiny, 300)
    torso = np.asarray(tessera.sample("torso"))
    show("the torso sample", segment, torso, 15)
    if importlib.util.find_spec("cupy") and tessera.gpu()["available"]:
        on_card = importlib.import_module("cupy").asarray(torso)
        show("the torso in CuPy", segment, on_card, 15)
        show("and its labels back to CuPy", round_trip, on_card, 15)


if __name__ == "__main__":
    main()
