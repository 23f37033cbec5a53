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


def round_trip(array: Any) -> Any:
    result = tessera.watershed(array, regions=30)  # type: ignore[attr-defined]
    if type(array).__module__ == "cupy":
        importlib.import_module("cupy").from_dlpack(result.labels)
    return result


def main() -> None:
    tiny = np.random.default_rng(1).integers(0, 99, (8, 8, 8), np.int16)
    print("a tiny array: {:.2f} ms, of which the call adds {:.2f}".format(*timed(lambda: round_trip(tiny), 300)))
    torso = np.asarray(tessera.sample("torso"))
    print("the torso sample: {:.2f} ms, of which the call adds {:.2f}".format(*timed(lambda: round_trip(torso), 9)))
    if importlib.util.find_spec("cupy") and tessera.gpu()["available"]:
        on_card = importlib.import_module("cupy").asarray(torso)
        print(
            "from CuPy and back: {:.2f} ms, of which all but the task is {:.2f}".format(
                *timed(lambda: round_trip(on_card), 9)
            )
        )


if __name__ == "__main__":
    main()
