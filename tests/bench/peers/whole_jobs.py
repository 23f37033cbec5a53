"""Peers of whole jobs: GDAL's outlines, an index and a median with NumPy, and surface distances with CuPy."""

# mypy: allow-untyped-calls

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Job, time_cpu, time_gpu

INDEX_SCRIPT = """
import sys, numpy, rasterio
with rasterio.open(sys.argv[1], num_threads="all_cpus") as scene:
    red, infrared = scene.read((3, 4), out_dtype="float32")
    profile = scene.profile | {"count": 1, "dtype": "float32", "nodata": numpy.nan}
with numpy.errstate(all="ignore"), rasterio.open(sys.argv[2], "w", **profile, zlevel=1, num_threads="all_cpus") as out:
    out.write((infrared - red) / (infrared + red), 1)
"""

MEDIAN_SCRIPT = """
import sys, pathlib, warnings, numpy, rasterio
warnings.simplefilter("ignore")
dates = [rasterio.open(file, num_threads="all_cpus") for file in sorted(pathlib.Path(sys.argv[1]).glob("*.tif"))]
profile = dates[0].profile | {"dtype": "float32", "nodata": numpy.nan}
with rasterio.open(sys.argv[2], "w", **profile, zlevel=1, num_threads="all_cpus") as out:
    for top in range(0, out.height, 256):
        strip = rasterio.windows.Window(0, top, out.width, min(256, out.height - top))
        values = numpy.stack([date.read(window=strip, out_dtype="float32") for date in dates])
        values[values == 0] = numpy.nan
        out.write(numpy.nanmedian(values, axis=0), window=strip)
"""


def time_command(words: list[str], name: str, note: str) -> dict[str, Any]:
    """A new process, whose last word is a file of this name that it writes."""

    def run() -> int:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([*words, str(Path(folder, name))], check=True, capture_output=True)
            return Path(folder, name).stat().st_size

    timing = time_cpu(run)
    return timing.row(f"{timing.result / 1e6:,.0f} MB", note)


def gdal_outlines(job: Job) -> dict[str, Any]:
    version = subprocess.run(["gdal", "--version"], check=True, capture_output=True, text=True).stdout.split()[1]
    note = "gdal raster polygonize, which is gdal_polygonize's algorithm; no measures"
    return time_command(["gdal", "raster", "polygonize", job.inputs[0]], "outlines.gpkg", note) | {"version": version}


def rasterio_index(job: Job) -> dict[str, Any]:
    note = "a script that packs on all threads at the quickest level; no figures and no preview"
    return time_command([sys.executable, "-c", INDEX_SCRIPT, job.inputs[0]], "index.tif", note)


def numpy_median(job: Job) -> dict[str, Any]:
    note = "nanmedian in strips of 256 rows, unpacked and packed on all threads; no counts and no preview"
    return time_command([sys.executable, "-c", MEDIAN_SCRIPT, job.inputs[0]], "median.tif", note)


def cupy_distances(job: Job) -> dict[str, Any]:
    import cupy
    from cupyx.scipy import ndimage

    images = [job.image(0), job.image(1)]
    sides = tuple(images[0].spacing[::-1])

    def box_around(inside: Array) -> tuple[slice, ...]:
        filled = (cupy.flatnonzero(inside.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1)))
        return tuple(slice(int(places[0]), int(places[-1]) + 1) for places in filled)

    def distances_95(volumes: list[Array]) -> list[float]:
        found = []
        for label in range(1, int(volumes[1].max()) + 1):
            box = box_around((volumes[0] == label) | (volumes[1] == label))
            solids = [volume[box] == label for volume in volumes]
            surfaces = [solid & ~ndimage.binary_erosion(solid) for solid in solids]
            maps = [ndimage.distance_transform_edt(~surface, sides, float64_distances=False) for surface in surfaces]
            found.append(float(cupy.percentile(cupy.concatenate([maps[1][surfaces[0]], maps[0][surfaces[1]]]), 95)))
        return found

    def upload() -> list[Array]:
        return [cupy.asarray(image.voxels) for image in images]

    timing = time_gpu(upload, distances_95, list, lambda _: cupy.cuda.Device().synchronize())
    return timing.row(f"mean HD95 {np.mean(timing.result):.3f} mm", "distance_transform_edt in each label's box")
