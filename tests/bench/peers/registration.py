"""Deformable registration of T1 to T2 by elastix on the CPU and FireANTs on the GPU, and motion correction by ANTs."""

# mypy: allow-untyped-calls

import tempfile
from typing import Any

import numpy as np
from scipy import ndimage

from harness import Array, Image, Job, time_cpu, time_gpu


def landmark_error(job: Job, fixed: Image, field: Array) -> str:
    """`field` holds, by z, y and x of the fixed image, the way to the moving image in LPS mm."""
    landmarks = np.loadtxt(job.data / "cases/reg3d_t1_t2_landmarks.csv", delimiter=",", skiprows=1)
    start, goal = landmarks[:, :3], landmarks[:, 3:]
    indices = np.linalg.solve(fixed.axes, (start - fixed.origin).T)[::-1]
    moves = np.stack([ndimage.map_coordinates(field[..., axis], indices, order=1) for axis in range(3)], axis=1)
    return f"mean landmark error {np.linalg.norm(start + moves - goal, axis=1).mean():.2f} mm"


def elastix_bspline(job: Job) -> dict[str, Any]:
    import itk

    def converted(image: Image) -> Any:
        result = itk.image_from_array(image.voxels.astype(np.float32))
        result.SetOrigin(image.origin.tolist())
        result.SetSpacing(image.spacing.tolist())
        result.SetDirection(itk.matrix_from_array(image.direction))
        return result

    fixed, moving = converted(job.image(0)), converted(job.image(1))
    settings = itk.ParameterObject.New()
    settings.AddParameterMap(settings.GetDefaultParameterMap("bspline", 4, 16.0))
    settings.SetParameter("Registration", "MultiResolutionRegistration")
    settings.SetParameter("Metric", "AdvancedMattesMutualInformation")
    settings.SetParameter("NumberOfHistogramBins", "32")
    settings.SetParameter("MaximumNumberOfIterations", "500")
    method = itk.ElastixRegistrationMethod[type(fixed), type(moving)]

    def register() -> Any:
        elastix = method.New(fixed, moving, parameter_object=settings, number_of_threads=job.threads)
        elastix.Update()
        return elastix.GetTransformParameterObject()

    timing = time_cpu(register)
    with tempfile.TemporaryDirectory() as folder:
        field = itk.array_from_image(itk.transformix_deformation_field(moving, timing.result, output_directory=folder))
    note = "B-spline on a 16 mm grid, Mattes MI with 32 bins, 4 levels of 500 iterations"
    return timing.row(landmark_error(job, job.image(0), field), note)


def ants_motion(job: Job) -> dict[str, Any]:
    import ants

    source = job.image()
    place = {"origin": source.origin.tolist(), "spacing": source.spacing.tolist(), "direction": source.direction}
    frames = [ants.from_numpy(frame[..., 0].T.astype(np.float32), **place) for frame in source.samples]

    def correct() -> list[Any]:
        return [ants.registration(frames[0], frame, "BOLDRigid")["warpedmovout"] for frame in frames[1:]]

    return time_cpu(correct).row("", "BOLDRigid of each other frame to the first, with its temporary files")


GREEDY: dict[str, Any] = {
    "scales": [4, 2, 1],
    "iterations": [200, 100, 50],
    "loss_type": "mi",
    "loss_params": {"num_bins": 64},
    "optimizer_lr": 0.25,
    "smooth_grad_sigma": 1.0,
    "smooth_warp_sigma": 0.5,
}


def fireants_greedy(job: Job) -> dict[str, Any]:
    import SimpleITK as sitk
    import torch
    from fireants import io
    from fireants.interpolator import FFO_AVAILABLE
    from fireants.registration.greedy import GreedyRegistration

    def converted(image: Image) -> Any:
        scaled = np.clip(image.voxels / np.percentile(image.voxels, 99.9), 0, 1)
        result = sitk.GetImageFromArray(scaled.astype(np.float32))
        result.SetOrigin(image.origin.tolist())
        result.SetSpacing(image.spacing.tolist())
        result.SetDirection(image.direction.ravel().tolist())
        return result

    def register(pair: list[Any]) -> Array:
        greedy = GreedyRegistration(fixed_images=pair[0], moving_images=pair[1], progress_bar=False, **GREEDY)
        greedy.optimize()
        return greedy.get_warped_coordinates(*pair).detach()[0]

    fixed, moving = job.image(0), job.image(1)
    images = [converted(fixed), converted(moving)]
    timing = time_gpu(
        lambda: [io.BatchedImages([io.Image(image, device="cuda")]) for image in images],
        register,
        lambda places: places.cpu().numpy(),
        lambda _: torch.cuda.synchronize(),
    )
    # Its coordinates run from -1 at the moving image's first voxel to 1 at the last.
    ends = (timing.result + 1) / 2 * (np.array(moving.voxels.shape[::-1]) - 1) @ moving.axes.T + moving.origin
    starts = np.moveaxis(np.indices(fixed.voxels.shape)[::-1], 0, -1) @ fixed.axes.T + fixed.origin
    note = (
        f"greedy, MI, as in its multimodal guide; {'with' if FFO_AVAILABLE else 'without'} its optional fused kernels"
    )
    return timing.row(landmark_error(job, fixed, ends - starts), note)
