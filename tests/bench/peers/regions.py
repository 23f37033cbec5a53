"""Region growing and the watershed: SimpleITK and scikit-image on the CPU, CuPy and cuCIM on the GPU."""

# mypy: allow-untyped-calls

from collections.abc import Callable
from typing import Any

import numpy as np

from harness import Array, Job, Timing, time_cpu, time_gpu, time_once


def seeds_and_range(job: Job) -> tuple[list[list[int]], float, float]:
    seeds = job.lists("seed")
    ranges = {tuple(seed[4:] or job.lists("range")[0]) for seed in seeds}
    if len(ranges) != 1:
        raise ValueError("the seeds must share one range")
    low, high = ranges.pop()
    return [[int(index) for index in seed[:3]] for seed in seeds], low, high


def simpleitk_grow(job: Job, clock: Callable[[Callable[[], Any]], Timing] = time_cpu) -> dict[str, Any]:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(job.image().voxels)
    seeds, low, high = seeds_and_range(job)
    timing = clock(lambda: sitk.ConnectedThreshold(image, seeds, low, high))
    return timing.row(f"{np.count_nonzero(sitk.GetArrayFromImage(timing.result)):,} voxels", "ConnectedThreshold")


def simpleitk_first_grow(job: Job) -> dict[str, Any]:
    return simpleitk_grow(job, time_once) | {"note": "ConnectedThreshold; both are the first call of a new process"}


def simpleitk_watershed(job: Job) -> dict[str, Any]:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(job.image().voxels)

    def flood() -> Any:
        relief = sitk.MorphologicalGradient(image, [1, 1, 1], sitk.sitkCross)
        return sitk.MorphologicalWatershed(relief, level=0, markWatershedLine=False, fullyConnected=False)

    timing = time_cpu(flood)
    regions = np.unique(sitk.GetArrayFromImage(timing.result)).size
    return timing.row(f"{regions:,} regions", "MorphologicalGradient and MorphologicalWatershed; no hierarchy")


def skimage_watershed(job: Job) -> dict[str, Any]:
    from scipy import ndimage
    from skimage.segmentation import watershed

    voxels, faces = job.image().voxels, ndimage.generate_binary_structure(3, 1)
    timing = time_cpu(lambda: watershed(ndimage.morphological_gradient(voxels, footprint=faces), connectivity=1))
    return timing.row(f"{timing.result.max():,} regions", "SciPy's gradient and watershed; no hierarchy; one thread")


def time_cupy(data: Array, work: Callable[[Array], Array]) -> Timing:
    import cupy

    return time_gpu(lambda: cupy.asarray(data), work, cupy.asnumpy, lambda _: cupy.cuda.Device().synchronize())


def grow_by_labels(job: Job, label: Callable[[Array], tuple[Array, int]]) -> dict[str, Any]:
    import cupy

    voxels = job.image().voxels
    seeds, low, high = seeds_and_range(job)
    offsets = cupy.asarray(np.ravel_multi_index(tuple(np.array(seeds).T[::-1]), voxels.shape))

    def grow(volume: Array) -> Array:
        labels, count = label((volume >= low) & (volume <= high))
        wanted = cupy.zeros(int(count) + 1, bool)
        wanted[labels.ravel()[offsets]] = True
        wanted[0] = False
        return wanted[labels]

    timing = time_cupy(voxels, grow)
    return timing.row(f"{np.count_nonzero(timing.result):,} voxels", "threshold, label, select the seeds' labels")


def cupy_grow(job: Job) -> dict[str, Any]:
    from cupyx.scipy import ndimage

    return grow_by_labels(job, ndimage.label)


def cucim_grow(job: Job) -> dict[str, Any]:
    from cucim.skimage.measure import label

    return grow_by_labels(job, lambda mask: label(mask, return_num=True, connectivity=1))


def gradient_only(job: Job, gradient: Callable[[Array, list[float]], Array], note: str) -> dict[str, Any]:
    image = job.image()
    sigmas = (job.number("sigma", image.spacing.min()) / image.spacing[::-1]).tolist()
    timing = time_cupy(image.voxels, lambda volume: gradient(volume.astype(np.float32), sigmas))
    return timing.row(f"no regions, only the gradient (mean {timing.result.mean():.3f} a voxel)", note)


def cupy_gradient(job: Job) -> dict[str, Any]:
    from cupyx.scipy import ndimage

    return gradient_only(job, ndimage.gaussian_gradient_magnitude, "gaussian_gradient_magnitude; it has no watershed")


def cucim_gradient(job: Job) -> dict[str, Any]:
    import cupy
    from cucim.skimage import filters, segmentation

    length = cupy.ElementwiseKernel("T x, T y, T z", "T length", "length = sqrt(x * x + y * y + z * z)", "length_of")

    def gradient(volume: Array, sigmas: list[float]) -> Array:
        return length(*cupy.gradient(filters.gaussian(volume, sigma=sigmas, preserve_range=True)))

    flooding = "its watershed is not timed" if hasattr(segmentation, "watershed") else "it has no watershed"
    return gradient_only(job, gradient, f"filters.gaussian and central differences; {flooding}")
