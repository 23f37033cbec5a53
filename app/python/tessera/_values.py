"""Python's values as the sources and arguments of a job."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from . import _arrays, _core, _interop
from ._spelling import flag_of, spelt
from .errors import MissingFile
from .images import Image
from .tables import Text

StrPath = str | os.PathLike[str]
Progress = Callable[[str, float], object]
Numbers = Sequence[float] | str


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and not isinstance(value, Text)


def existing(path: StrPath) -> bytes:
    """Raises MissingFile unless something is there."""
    if not os.path.exists(path):
        raise MissingFile(f"{os.fspath(path)}: there is no such file or folder")
    return os.fsencode(path)


def item_of(data: Any, like: Callable[[], _core.Item] | None = None) -> _core.Item:
    """An array without a geometry of its own gets that of `like()`."""
    if isinstance(data, Image):
        return data._item
    if isinstance(data, Text):
        return _core.text(data)
    return _interop.from_library(data) or _arrays.wrap(data, like=like() if like else None)


def source_of(data: Any, like: Callable[[], _core.Item] | None = None) -> bytes | _core.Item:
    return existing(data) if is_path(data) else item_of(data, like)


def add_value(job: _core.Job, keyword: str, value: Any) -> None:
    """Gives a flag numbers, text or a path, or several of those. False and None give nothing."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or value is False:
        return
    parts = list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    if all(isinstance(part, int | float) or hasattr(part, "dtype") for part in parts):
        return job.add(flag_of(keyword), [float(part) for part in parts])
    for part in parts if keyword.endswith("stack") else [value]:
        job.add(flag_of(keyword), os.fsencode(spelt(part)))


def placing_of(device: str, threads: int, gpu: int | None, memory: float | str | None) -> _core.Placing:
    return _core.Placing(device, threads, gpu, None if memory is None else str(memory))
