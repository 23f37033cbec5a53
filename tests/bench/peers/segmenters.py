"""Whole segmentation tools on the CPU: ANTs for brain tissue and GRASS for aerial scenes."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Job, time_cpu


def ants_tissue(job: Job) -> dict[str, Any]:
    import ants

    source = job.image()
    place = {"origin": source.origin.tolist(), "spacing": source.spacing.tolist(), "direction": source.direction}
    image, mask = (ants.from_numpy(part.T.astype(np.float32), **place) for part in (source.voxels, source.voxels > 0))
    truth = ants.image_read(str(job.data / "cases/tissue_icbm1mm_f40_n3_labels.nii.gz"))
    truth = ants.resample_image_to_target(truth, image, "nearestNeighbor").numpy()

    def segment() -> Any:
        levels = {"iters": [50, 50], "tol": 1e-7}
        corrected = ants.n4_bias_field_correction(image, mask, shrink_factor=4, convergence=levels, spline_param=200)
        return ants.atropos(corrected, mask, i="KMeans[3]", m="[0.1,1x1x1]", c="[5,0]")["segmentation"]

    timing = time_cpu(segment)
    found = timing.result.numpy()
    dice = [2 * np.sum((found == i) & (truth == i)) / (np.sum(found == i) + np.sum(truth == i)) for i in (1, 2, 3)]
    note = "N4 with 2 levels, Atropos with MRF 0.1 and 5 iterations; includes Atropos's temporary files"
    return timing.row(f"mean Dice {np.mean(dice):.3f}", note)


def deviation(labels: Array, bands: Array) -> float:
    """Each segment's standard deviation, weighted by area and averaged over the bands. Labels count from 0."""
    areas = np.bincount(labels)
    residuals = (band - (np.bincount(labels, band) / areas)[labels] for band in bands)
    return float(np.mean([np.sqrt(np.bincount(labels, part**2) * areas).sum() / labels.size for part in residuals]))


def grass_segments(job: Job) -> dict[str, Any]:
    bands = np.moveaxis(job.image().samples[0, 0], -1, 0)
    _, height, width = bands.shape
    environment = dict(os.environ)

    def call(*command: str) -> str:
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command[0]}: {done.stderr[-200:]}")
        return done.stdout.strip()

    with tempfile.TemporaryDirectory() as folder:
        # Modules are called directly, so that starting a session is not part of the time.
        base, version = call("grass", "--config", "path"), call("grass", "--config", "version")
        call("grass", "-c", "XY", f"{folder}/scene", "-e")
        Path(folder, "rc").write_text(f"GISDBASE: {folder}\nLOCATION_NAME: scene\nMAPSET: PERMANENT\n")
        environment |= {"GISBASE": base, "GISRC": f"{folder}/rc", "GRASS_OVERWRITE": "1"}
        for name, part in (("PATH", "bin"), ("LD_LIBRARY_PATH", "lib")):
            environment[name] = os.pathsep.join(filter(None, (f"{base}/{part}", environment.get(name))))

        file, names = f"{folder}/raster", [f"band{i}" for i in range(len(bands))]
        extent = f"north={height} south=0 east={width} west=0 rows={height} cols={width}".split()
        for name, band in zip(names, bands, strict=True):
            band.astype(np.int32).tofile(file)
            call("r.in.bin", "-s", f"input={file}", f"output={name}", "bytes=4", *extent)
        call("g.region", f"raster={names[0]}")
        call("i.group", "group=bands", f"input={','.join(names)}")
        settings = ("threshold=0.1", "minsize=110", "memory=4000")
        timing = time_cpu(lambda: call("i.segment", "group=bands", "output=segments", *settings))
        call("r.out.bin", "-i", "input=segments", f"output={file}", "bytes=4")
        segments, labels = np.unique(np.fromfile(file, np.int32), return_inverse=True)
    quality = f"{segments.size:,} segments, deviation {deviation(labels, bands.reshape(len(bands), -1)):.2f}"
    return timing.row(quality, f"{' '.join(settings)}; one thread; includes its own raster files") | {
        "version": version
    }
