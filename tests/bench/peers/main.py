"""Times Tessera's peers on the inputs of a benchmark run, each in a process of its own.

The ratio is the peer's compute time over Tessera's on the same device and threads: above 1, Tessera is faster.
For a whole command it is that of the two commands' times.
"""

import argparse
import contextlib
import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]


class Peer(NamedTuple):
    case: str
    device: str
    title: str
    function: str  # Takes a Job and returns times, quality and note; also "version" if it is no Python package.
    packages: str  # The names that it may be installed under.
    whole: bool = False  # It is a whole command, and is compared with Tessera's on whichever device that took.


CUPY, CUCIM = "cupy cupy-cuda12x cupy-cuda13x", "cucim cucim-cu12 cucim-cu13"
GROWN, PAIRS = ("grow/head256", "grow/ct-bone"), ("register/t1-t2", "register/t1-t2-1mm")
PEERS = [
    *(Peer(case, "gpu", "CuPy", "regions.cupy_grow", CUPY) for case in GROWN),
    *(Peer(case, "gpu", "cuCIM", "regions.cucim_grow", CUCIM) for case in GROWN),
    Peer("watershed/head256", "gpu", "CuPy", "regions.cupy_gradient", CUPY),
    Peer("watershed/head256", "gpu", "cuCIM", "regions.cucim_gradient", CUCIM),
    Peer("soundspeed/11-waves", "gpu", "mach", "beamformers.mach_sweep", "mach-beamform"),
    Peer("beamform/1-frame", "gpu", "mach", "beamformers.mach_frame", "mach-beamform"),
    Peer("beamform/31-frames", "gpu", "mach", "beamformers.mach_frames", "mach-beamform"),
    Peer("soundspeed/11-waves", "gpu", "vbeam", "beamformers.vbeam_sweep", "vbeam"),
    *(Peer(case, "gpu", "FireANTs", "registration.fireants_greedy", "fireants") for case in PAIRS),
    Peer("soundspeed/texture", "gpu", "torch.compile", "compiled.texture", "torch"),
    Peer("bcfcm/iteration", "gpu", "torch.compile", "compiled.bcfcm_iteration", "torch"),
    Peer("compare/ct", "gpu", "CuPy", "whole_jobs.cupy_distances", CUPY),
    Peer("prompt/view", "gpu", "transformers", "networks.new_view", "transformers"),
    Peer("prompt/pointer", "gpu", "transformers", "networks.pointer", "transformers"),
    Peer("large/prompt-organ", "gpu", "transformers", "networks.organ", "transformers"),
    Peer("whole/outlines", "cpu", "GDAL", "whole_jobs.gdal_outlines", "", whole=True),
    Peer("large/tile-index", "cpu", "rasterio", "whole_jobs.rasterio_index", "rasterio", whole=True),
    Peer("large/composite", "cpu", "NumPy", "whole_jobs.numpy_median", "numpy", whole=True),
    Peer("bcfcm/icbm", "cpu", "ANTs N4 + Atropos", "segmenters.ants_tissue", "antspyx"),
    Peer("grow/head256", "cpu", "SimpleITK", "regions.simpleitk_grow", "SimpleITK"),
    Peer("whole/grow", "cpu", "SimpleITK", "regions.simpleitk_first_grow", "SimpleITK"),
    Peer("watershed/head256-morph", "cpu", "SimpleITK", "regions.simpleitk_watershed", "SimpleITK"),
    Peer("watershed/head256-morph", "cpu", "scikit-image", "regions.skimage_watershed", "scikit-image"),
    Peer("tidy/fill-holes", "cpu", "SimpleITK", "cleaning.simpleitk_fill", "SimpleITK"),
    Peer("tidy/smooth", "cpu", "SimpleITK", "cleaning.simpleitk_smooth", "SimpleITK"),
    Peer("tidy/grow", "cpu", "SimpleITK", "cleaning.simpleitk_margin", "SimpleITK"),
    Peer("tidy/shrink", "cpu", "SimpleITK", "cleaning.simpleitk_margin", "SimpleITK"),
    Peer("tidy/islands", "cpu", "SimpleITK", "cleaning.simpleitk_islands", "SimpleITK"),
    Peer("register/t1-t2", "cpu", "itk-elastix", "registration.elastix_bspline", "itk-elastix"),
    Peer("motion/epi-12", "cpu", "ANTs", "registration.ants_motion", "antspyx"),
    Peer("multires/kampala-count", "cpu", "GRASS i.segment", "segmenters.grass_segments", ""),
]


def serve(order: Row) -> None:
    """The child's side: runs one peer and writes what it measured, or why it could not."""
    peer = Peer(*order["peer"])
    try:
        module, function = peer.function.split(".")
        job = importlib.import_module("harness").Job(**order["job"] | {"data": Path(order["job"]["data"])})
        answer = getattr(importlib.import_module(module), function)(job)
        for package in peer.packages.split():
            with contextlib.suppress(metadata.PackageNotFoundError):
                answer["version"] = metadata.version(package)
    except Exception as error:
        sys.excepthook(*sys.exc_info())
        answer = failure(f"{type(error).__name__}: {error}")
    Path(order["answer"]).write_text(json.dumps(answer))


def failure(cause: str) -> Row:
    return {
        "compute_ms": None,
        "total_ms": None,
        "quality": "",
        "note": f"did not run: {' '.join(cause.split())[:300]}",
    }


def run(peer: Peer, case: Row, options: argparse.Namespace) -> Row:
    job = {"inputs": case.get("inputs", []), "flags": case.get("flags", ""), "data": str(options.data)}
    job |= {"device": peer.device, "threads": options.threads}
    environment = os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    if peer.device == "cpu":
        limits = ("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
        environment |= dict.fromkeys(limits, str(options.threads))
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w+", errors="replace") as log:
        reply = Path(folder, "answer.json")
        command = [sys.executable, __file__, "--serve", json.dumps({"peer": peer, "job": job, "answer": str(reply)})]
        child = subprocess.Popen(command, stdout=log, stderr=log, env=environment, process_group=0)
        try:
            status = child.wait(options.timeout)
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        except subprocess.TimeoutExpired:
            cause = f"not finished after {options.timeout:g} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        answer: Row = json.loads(reply.read_text()) if reply.exists() else failure(str(cause))
        if answer["compute_ms"] is None and "ModuleNotFoundError" not in answer["note"]:
            log.seek(0)
            print(log.read()[-1500:], end="", file=sys.stderr, flush=True)
    title = f"{peer.title} {answer.pop('version', '')}".strip()
    return {
        "name": peer.case,
        "peer": title,
        "device": peer.device,
        "threads": options.threads,
        "whole": peer.whole,
    } | answer


def show(row: Row, cases: list[Row]) -> None:
    place = "GPU" if row["device"] == "gpu" else f"CPU {row['threads']}"
    line = f"{row['name']:<24} {row['peer']:<28} {place:<6}"
    if row["compute_ms"] is not None:
        same: tuple[str, ...] = ("name", "device") if row["device"] == "gpu" else ("name", "device", "threads")
        same, figure = (("name",), "total_ms") if row["whole"] else (same, "compute_ms")
        ours = next((case[figure] for case in cases if all(case[key] == row[key] for key in same)), None)
        versus = f"{ours:>10.3f} {row['compute_ms'] / ours:>6.2f}x" if ours else f"{'-':>10} {'-':>7}"
        line += f" {row['compute_ms']:>10.3f} {row['total_ms']:>10.3f} {versus}  {row['quality']};"
    print(line, row["note"], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the JSON that Tessera's benchmark wrote")
    parser.add_argument("--data", type=Path, required=True, help="the folder with cases/, for labels and landmarks")
    parser.add_argument("--device", choices=("cpu", "gpu", "both"), default="both")
    parser.add_argument("--threads", type=int, help="for CPU peers; unless given, the most that Tessera used")
    parser.add_argument("--only", nargs="+", default=[""], metavar="NAME", help="beginnings of case or peer names")
    parser.add_argument("--timeout", type=float, default=300, metavar="S", help="seconds for each peer")
    parser.add_argument("--warm", action="store_true", help="first run the GPU peers all at once, to fill caches")
    parser.add_argument("--json", type=Path, help="write the benchmark's figures and the peers' to this file")
    options = parser.parse_args()
    bench = json.loads(options.bench.read_text())
    rows = bench.get("cases", [])
    cases = {case["name"]: case for case in sorted(rows, key=lambda case: bool(case.get("inputs")))}
    options.threads = options.threads or max((case["threads"] for case in rows), default=1)

    def asked(peer: Peer) -> bool:
        names = (f"{peer.case}$", f"{peer.title.lower()}$")
        return any(name.startswith(start.lower()) for name in names for start in options.only)

    chosen = [peer for peer in PEERS if peer.case in cases and options.device in (peer.device, "both") and asked(peer)]
    if options.warm:
        with ThreadPoolExecutor(len(PEERS)) as pool:
            list(pool.map(lambda peer: run(peer, cases[peer.case], options), [p for p in chosen if p.device == "gpu"]))

    def save() -> None:
        if options.json:
            options.json.write_text(json.dumps(bench, indent=2) + "\n")

    print(f"{'case':<24} {'peer':<28} {'on':<6} compute ms   total ms Tessera ms   ratio  quality; note", flush=True)
    bench["peers"] = []
    save()
    for peer in chosen:
        bench["peers"].append(run(peer, cases[peer.case], options))
        show(bench["peers"][-1], rows)
        save()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(json.loads(sys.argv[2]))
    else:
        main()
