"""Other libraries' arrays as images."""

import math
from typing import Any

import numpy as np

from . import _core
from .errors import UsageError

_DLPACK_CUDA = 2
_LARGEST_CHANNEL_COUNT_BY_LOOK = 4


def is_on_gpu(array: Any) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == _DLPACK_CUDA


def _type_to_hold(array: Any) -> str | None:
    """The name of a type that an image can have, if the array's is none."""
    name = str(array.dtype).removeprefix("torch.")
    if name in ("int64", "uint64"):
        fits = int(array.min()) >= -(2**31) and int(array.max()) < 2**31
        return "int32" if fits else "float64"
    return {"bool": "uint8", "float16": "float32", "bfloat16": "float32"}.get(name)


def _packed(array: Any) -> Any:
    """The array itself if it is packed in C's order and of a type that images have, and otherwise such a copy."""
    if type(array).__module__.startswith("torch"):
        import torch

        wanted = _type_to_hold(array)
        return array.detach().to(getattr(torch, wanted) if wanted else array.dtype).contiguous()
    if is_on_gpu(array):
        wanted = _type_to_hold(array)
        is_packed = getattr(getattr(array, "flags", None), "c_contiguous", True)
        return array if is_packed and not wanted else array.astype(wanted or array.dtype, order="C")
    if np.ma.is_masked(array):
        array = array.astype(np.result_type(array.dtype, np.float32)).filled(np.nan)
    array = np.asarray(array)
    if array.dtype.kind not in "buif":
        raise UsageError(f"an image cannot be made of {array.dtype} values")
    native = array.dtype.newbyteorder("=")
    return np.require(array, _type_to_hold(array.astype(native, copy=False)) or native, ["C", "A"])


def _counts(shape: tuple[int, ...], channels: bool | None) -> list[int]:
    """The frames, slices, rows, columns and channels."""
    if channels is None and len(shape) > 2 and shape[-1] <= _LARGEST_CHANNEL_COUNT_BY_LOOK:
        raise UsageError(f"say whether the last axis of {shape} holds channels, as in tessera.Image(a, channels=True)")
    counts = list(shape) if channels else [*shape, 1]
    if not 3 <= len(counts) <= 5:
        raise UsageError(f"an image has the axes y, x or z, y, x or t, z, y, x, and any channels last; not {shape}")
    return [1] * (5 - len(counts)) + counts


def _counts_on_grid(shape: tuple[int, ...], like: _core.Item) -> list[int]:
    x, y, z = like.facts()["size"]
    for grid in ((z, y, x), (y, x)) if z == 1 else ((z, y, x),):
        for start in (0, 1):
            before, after = shape[:start], shape[start + len(grid) :]
            if shape[start : start + len(grid)] == grid and len(after) <= 1:
                return [math.prod(before), z, y, x, math.prod(after)]
    raise UsageError(f"an array of shape {shape} does not fit an image of shape {tuple(like.shape)}")


def wrap(array: Any, channels: bool | None = None, like: _core.Item | None = None, name: str = "array") -> _core.Item:
    """An image over an array's own memory, on the grid of `like` or else in pixels."""
    if not hasattr(array, "shape"):
        raise UsageError(f"a {type(array).__name__} is not an image, an array or a path")
    shape = tuple(array.shape)
    if 0 in shape:
        raise UsageError("the array is empty")
    counts = _counts_on_grid(shape, like) if like else _counts(shape, channels)
    item = _core.wrap(_packed(array), counts, name)
    if like:
        item.place_like(like)
    return item


def flattened(array: Any) -> tuple[_core.Item, list[int]]:
    """One row of floats, with two channels if they are complex; and the array's shape from its last axis."""
    array = np.from_dlpack(array, device="cpu") if is_on_gpu(array) else np.asarray(array)
    if array.dtype.kind not in "uifc" or array.size == 0:
        raise UsageError("channel data is an array of real or complex numbers")
    is_complex = array.dtype.kind == "c"
    values = np.ascontiguousarray(array, np.complex64 if is_complex else np.float32).view(np.float32)
    return _core.wrap(values, [1, 1, 1, array.size, 2 if is_complex else 1], "array"), list(array.shape[::-1])
