"""Images of nibabel, SimpleITK and rasterio, each way and with their geometry. None of them is imported before use."""

import os
from typing import Any

import numpy as np

from . import _core
from ._arrays import wrap
from .errors import UsageError

# Between NIfTI's right and anterior and DICOM's left and posterior, either way.
_OTHER_WAY_ROUND = np.diag([-1.0, -1, 1, 1])
_MILLIMETRES = {"meter": 1000, "micron": 0.001}


def _from_nibabel(image: Any) -> _core.Item:
    # NIfTI's axes are x, y, z, time and components.
    voxels = np.asanyarray(image.dataobj)
    voxels = voxels.reshape(voxels.shape + (1,) * (5 - voxels.ndim))
    item = wrap(voxels.transpose(3, 2, 1, 0, 4), channels=True, name=image.get_filename() or "nibabel image")
    unit = image.header.get_xyzt_units()[0] if hasattr(image.header, "get_xyzt_units") else "mm"
    affine = image.header.get_best_affine() if image.affine is None else image.affine
    item.place_in_patient(((_OTHER_WAY_ROUND @ affine)[:3] * _MILLIMETRES.get(unit, 1)).tolist())
    return item


def _from_simpleitk(image: Any) -> _core.Item:
    import SimpleITK

    has_channels = image.GetNumberOfComponentsPerPixel() > 1
    item = wrap(SimpleITK.GetArrayFromImage(image), channels=has_channels, name="SimpleITK image")
    count = image.GetDimension()
    axes = np.reshape(image.GetDirection(), (count, count)) * image.GetSpacing()
    kept = min(count, 3)
    affine = np.eye(4)
    affine[:kept, :kept] = axes[:kept, :kept]
    affine[:kept, 3] = image.GetOrigin()[:kept]
    item.place_in_patient(affine[:3].tolist())
    return item


def _from_rasterio(dataset: Any) -> _core.Item:
    if dataset.mode == "r" and os.path.isfile(dataset.name):
        return _core.open(os.fsencode(dataset.name), [], None, None)
    bands = np.moveaxis(dataset.read(masked=True), 0, -1)
    if any(scale != 1 for scale in dataset.scales) or any(dataset.offsets):
        bands = (bands * dataset.scales + dataset.offsets).astype(np.float32)
    item = wrap(bands, channels=True, name="rasterio dataset")
    item.place_on_map(dataset.transform.to_gdal(), dataset.crs.to_wkt() if dataset.crs else "")
    colours = [meaning.name if meaning.name in ("red", "green", "blue") else "" for meaning in dataset.colorinterp]
    item.describe([own or colour for own, colour in zip(dataset.descriptions, colours, strict=True)], "")
    return item


def from_library(image: Any) -> _core.Item | None:
    """The image of one of those libraries as ours, or None for anything else."""
    readers = {"nibabel": _from_nibabel, "SimpleITK": _from_simpleitk, "rasterio": _from_rasterio}
    for kind in type(image).__mro__:
        if reader := readers.get(kind.__module__.partition(".")[0]):
            return reader(image)
    return None


def affine_of(rows: Any) -> Any:
    return np.vstack([rows, [0, 0, 0, 1]])


def _five_axes(item: _core.Item) -> Any:
    """A copy with the axes t, z, y, x and channels, which its new owner may change."""
    facts = item.facts()
    return item.numpy().reshape(facts["frames"], *reversed(facts["size"]), facts["channels"]).copy()


def to_nibabel(item: _core.Item) -> Any:
    import nibabel

    voxels = _five_axes(item).transpose(3, 2, 1, 0, 4)
    while voxels.ndim > 3 and voxels.shape[-1] == 1:
        voxels = voxels[..., 0]
    image = nibabel.Nifti1Image(voxels, _OTHER_WAY_ROUND @ affine_of(item.facts()["affine"]))
    image.header.set_xyzt_units("mm")
    return image


def to_simpleitk(item: _core.Item) -> Any:
    import SimpleITK

    voxels = _five_axes(item)
    affine = affine_of(item.facts()["affine"])
    is_flat = voxels.shape[:2] == (1, 1) and not affine[2, [0, 1, 3]].any()
    count = 4 if voxels.shape[0] > 1 else 2 if is_flat else 3
    voxels = voxels.reshape(voxels.shape[4 - count :])
    has_channels = voxels.shape[-1] > 1
    image = SimpleITK.GetImageFromArray(voxels if has_channels else voxels[..., 0], isVector=has_channels)
    kept = min(count, 3)
    axes = np.eye(count)
    axes[:kept, :kept] = affine[:kept, :kept]
    spacing = np.linalg.norm(axes, axis=0)
    image.SetSpacing(spacing.tolist())
    image.SetDirection((axes / spacing).ravel().tolist())
    image.SetOrigin([*affine[:kept, 3].tolist(), 0][:count])
    return image


def to_rasterio(item: _core.Item) -> Any:
    import rasterio

    facts = item.facts()
    if facts["space"] != "map" or facts["size"][2] * facts["frames"] > 1:
        raise UsageError("only a map with one frame can be a rasterio dataset")
    bands = np.moveaxis(_five_axes(item)[0, 0], -1, 0)
    count, height, width = bands.shape
    transform = rasterio.Affine.from_gdal(*facts["geotransform"])
    dataset = rasterio.open("", "w+", "MEM", width, height, count, facts["crs"] or None, transform, bands.dtype)
    dataset.write(bands)
    if facts["bands"]:
        dataset.descriptions = facts["bands"]
    if item.validity:
        dataset.write_mask(item.validity.numpy() != 0)
    return dataset
