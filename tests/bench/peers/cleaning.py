"""Cleaning labels up with SimpleITK's filters. Each label is worked on in its own box, as a careful script would."""

# mypy: allow-untyped-calls

from collections.abc import Callable
from typing import Any

from harness import Job, time_cpu


def for_each_label(job: Job, reach_mm: float, change: Callable[[Any], Any], note: str) -> dict[str, Any]:
    import SimpleITK as sitk

    source = job.image()
    labels = sitk.GetImageFromArray(source.voxels)
    labels.SetSpacing(source.spacing.tolist())
    margins = [int(reach_mm / side) + 1 for side in labels.GetSpacing()]

    def clean() -> Any:
        shapes = sitk.LabelShapeStatisticsImageFilter()
        shapes.ComputePerimeterOff()
        shapes.Execute(labels)
        result = sitk.Image(labels.GetSize(), labels.GetPixelID())
        result.CopyInformation(labels)
        for label in shapes.GetLabels():
            box = shapes.GetBoundingBox(label)
            part = tuple(slice(max(0, box[i] - margins[i]), box[i] + box[i + 3] + margins[i]) for i in range(3))
            changed = sitk.Cast(change(labels[part] == label), labels.GetPixelID())
            result[part] = sitk.Maximum(result[part], changed * label)
        return result

    timing = time_cpu(clean)
    return timing.row(f"{(sitk.GetArrayViewFromImage(timing.result) != 0).sum():,} voxels", note)


def simpleitk_fill(job: Job) -> dict[str, Any]:
    import SimpleITK as sitk

    return for_each_label(job, 0, sitk.BinaryFillhole, "BinaryFillhole")


def simpleitk_smooth(job: Job) -> dict[str, Any]:
    import SimpleITK as sitk

    sigma = job.number("smooth", 2)

    def smooth(mask: Any) -> Any:
        return sitk.SmoothingRecursiveGaussian(mask, [sigma] * 3) >= 0.5

    return for_each_label(job, 3 * sigma, smooth, "SmoothingRecursiveGaussian")


def simpleitk_margin(job: Job) -> dict[str, Any]:
    import SimpleITK as sitk

    margin = job.number("margin", 5)

    def move(mask: Any) -> Any:
        near = sitk.SignedMaurerDistanceMap(mask if margin > 0 else mask == 0, False, True, True) <= margin**2
        return near if margin > 0 else near == 0

    return for_each_label(job, max(margin, 0), move, "SignedMaurerDistanceMap")


def simpleitk_islands(job: Job) -> dict[str, Any]:
    import SimpleITK as sitk

    least = int(1000 * job.number("min-size", 1) / job.image().spacing.prod())

    def sift(mask: Any) -> Any:
        return sitk.RelabelComponent(sitk.ConnectedComponent(mask), least) != 0

    return for_each_label(job, 0, sift, "ConnectedComponent and RelabelComponent")
