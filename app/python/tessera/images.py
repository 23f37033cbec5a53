"""Images, and the kinds of data that lie on a grid as they do."""

import functools
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from . import _arrays, _core, _interop
from ._spelling import choices_of, flag_of
from .errors import UsageError
from .tables import Table, Text


def picture_from(write: Callable[[bytes], None]) -> bytes:
    """The PNG that `write` puts into a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "picture.png")
        write(os.fsencode(path))
        return path.read_bytes()


def _affine_from(spacing: Sequence[float] | None, origin: Sequence[float] | None) -> Any:
    affine = np.eye(4)
    for axis, step in enumerate(() if spacing is None else spacing):
        affine[axis, axis] = step
    for axis, place in enumerate(() if origin is None else origin):
        affine[axis, 3] = place
    return affine


class Image:
    """Samples and where they lie.

    As an array it has the axes z, y, x, or y, x in 2D. Several frames put t and z in front, and several channels come
    last. Sizes, spacings and coordinates are in the order x, y, z.
    """

    _item: _core.Item
    _is_class_map = False

    def __init__(
        self,
        data: Any,
        *,
        like: "Image | None" = None,
        spacing: Sequence[float] | None = None,
        origin: Sequence[float] | None = None,
        affine: Any = None,
        transform: Any = None,
        crs: Any = None,
        channels: bool | None = None,
        bands: Sequence[str] = (),
        modality: str = "",
    ) -> None:
        """Takes an image of nibabel, SimpleITK or rasterio, or an array of NumPy, CuPy or PyTorch.

        An array is not copied if it is packed in C's order and has a type that images have. Later changes to it then
        show in the image. With no geometry it is in pixels.

        Args:
            like: An image whose geometry it gets.
            spacing, origin: Or its voxels' sides and the first one's centre, in mm.
            affine: Or a 4 by 4 matrix from x, y, z indices to LPS mm.
            transform, crs: Or, for a map, rasterio's Affine or GDAL's six numbers, and a coordinate system.
            channels: Whether the last axis holds channels. Naming their `bands` says so too.
            modality: Such as "CT" or "MR".
        """
        in_patient = spacing is not None or origin is not None
        ways = sum([like is not None, in_patient, affine is not None, transform is not None])
        known = data._item if isinstance(data, Image) else _interop.from_library(data)
        if ways > (0 if known else 1) or (crs is not None and transform is None):
            raise UsageError("give an array its geometry in one way: like, spacing, affine, or transform with crs")
        if isinstance(data, Image) and (bands or modality):
            raise UsageError("an image keeps its bands and modality; make a new one of its array, with like=")
        if known:
            self._item = known
            if bands or modality:
                known.describe(list(bands or known.facts()["bands"]), modality)
            return
        self._item = _arrays.wrap(data, len(bands) > 1 or channels, like._item if like else None)
        self._item.describe(list(bands), modality)
        if in_patient or affine is not None:
            matrix = _affine_from(spacing, origin) if affine is None else np.asarray(affine, float)
            self._item.place_in_patient(matrix[:3].tolist())
        elif transform is not None:
            numbers = transform.to_gdal() if hasattr(transform, "to_gdal") else transform
            self._item.place_on_map(list(numbers), "" if crs is None else str(crs))

    @classmethod
    def _of(cls, item: _core.Item) -> Self:
        image = cls.__new__(cls)
        image._item = item
        return image

    @functools.cached_property
    def _facts(self) -> dict[str, Any]:
        return self._item.facts()

    @property
    def shape(self) -> tuple[int, ...]:
        """That of its array."""
        return tuple(self._item.shape)

    @property
    def dtype(self) -> Any:
        """That of its array."""
        return np.dtype(self._item.dtype)

    @property
    def device(self) -> str:
        """Where DLPack hands its samples out: "cpu", or a GPU such as "cuda:0"."""
        return "cpu" if self._item.gpu_number is None else f"cuda:{self._item.gpu_number}"

    @property
    def space(self) -> str:
        """What its coordinates are: "patient" for LPS mm, "map" or "pixels"."""
        return str(self._facts["space"])

    @property
    def affine(self) -> Any:
        """The 4 by 4 matrix from x, y, z indices to the coordinates of voxels' centres."""
        return _interop.affine_of(self._facts["affine"])

    @property
    def spacing(self) -> tuple[float, ...]:
        """The distances between voxels along x, y and z."""
        return tuple(np.linalg.norm(self.affine[:3, :3], axis=0).tolist())

    @property
    def origin(self) -> tuple[float, ...]:
        """The centre of the first voxel."""
        return tuple(self.affine[:3, 3].tolist())

    @property
    def crs(self) -> str | None:
        """A map's coordinate system."""
        return self._facts["crs"] or None

    @property
    def bands(self) -> list[str]:
        """The names of its channels, if it has any."""
        return list(self._facts["bands"])

    @property
    def unit(self) -> str:
        """That of its values, if it is known."""
        return str(self._facts["unit"])

    @property
    def valid(self) -> Any:
        """A boolean array that is false where the file has no data, or None if it has data everywhere."""
        return None if self._item.validity is None else self._item.validity.numpy() != 0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Shares the samples, read-only. Those on a GPU are fetched."""
        view = self._item.numpy()
        return np.array(view, dtype) if copy else np.asarray(view, dtype)

    def __dlpack__(self, *, stream: Any = None, dl_device: Any = None, copy: bool | None = None, **other: Any) -> Any:
        """Shares the samples on its device. They are complete, so no stream need wait, and read-only."""
        is_moved = dl_device is not None and tuple(dl_device) != self.__dlpack_device__()
        if copy and not is_moved and self._item.gpu_number is not None:
            raise BufferError("samples on a GPU are only shared: take them without copy=True, and copy that array")
        if copy or is_moved:
            return np.array(self).__dlpack__(dl_device=dl_device, **other)
        # Before version 1.0, DLPack cannot say that an array is read-only.
        can_be_told = (other.get("max_version") or (0, 0))[0] >= 1
        return (self._item.dlpack() if can_be_told else self._item.unmarked_dlpack()).__dlpack__(**other)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0) if self._item.gpu_number is None else (2, self._item.gpu_number)

    def to_nibabel(self) -> Any:
        """A copy as a Nifti1Image."""
        return _interop.to_nibabel(self._item)

    def to_simpleitk(self) -> Any:
        """A copy as an image of SimpleITK."""
        return _interop.to_simpleitk(self._item)

    def to_rasterio(self) -> Any:
        """A copy of a map as an open dataset in memory."""
        return _interop.to_rasterio(self._item)

    def statistics(self, on: "Image | None" = None) -> Table:
        """Takes it as labels, and gives each one's size and values: those of `on`, or else of what it was made from."""
        values = on._item if on else self._item.source
        job = _core.Job("convert")
        job.add_input(self._item)
        if values:
            job.add("reference", values)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "statistics.csv")
            _core.convert(job, os.fsencode(path))
            return Table._read(path)

    def __repr__(self) -> str:
        return f"<tessera.{type(self).__name__} {self._facts['name']!r} of shape {self.shape}, in {self.space} space>"

    def _repr_png_(self) -> bytes | None:
        return picture_from(self._item.write_picture)


class Labels(Image):
    """An image whose values number things. 0 is none."""

    @property
    def names(self) -> dict[int, str]:
        """Of those labels that have one."""
        return dict(self._facts["names"])


class Transform(Image):
    """Where each point of the fixed image lies in the moving one. As an array it is the displacement, if it has one."""

    @property
    def matrix(self) -> Any:
        """Its linear part, 4 by 4. With a transform for each frame, the frames come first."""
        import numpy

        matrices = [_interop.affine_of(rows) for rows in self._facts["linear"]]
        return numpy.stack(matrices) if len(matrices) > 1 else matrices[0]

    def _repr_png_(self) -> bytes | None:
        return super()._repr_png_() if self._facts["channels"] > 1 else None


class Recording(Image):
    """Ultrasound channel data. As an array it has the axes wave, element and time."""

    def __init__(self, data: Any, **acquisition: Any) -> None:
        """Copies an array of RF, or a complex one of IQ, whose axes are found as those of a .npy file are.

        Args:
            acquisition: How it was taken, by the keywords of `tessera.open` from `pitch` to `assumed_speed`.
        """
        if isinstance(data, Recording) and not acquisition:
            self._item = data._item
            return
        for name in acquisition:
            if flag_of(name) not in _core.recording_options:
                raise TypeError(f"Recording() got an unexpected keyword argument {name!r}")
        self._item = _core.recording(*_arrays.flattened(data), choices_of(acquisition))


def data_of(item: _core.Item) -> Any:
    """The class that suits what an item holds."""
    if item.kind == "table":
        return Table._of(item)
    if item.kind == "text":
        return Text(item.words())
    return {"labels": Labels, "transform": Transform, "recording": Recording}.get(item.kind, Image)._of(item)
