"""Python's values as the words of a command, which is then parsed just as the command line's is."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _arrays, _core, _interop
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


def spelt(value: Any) -> str:
    """One value, or several with commas between."""
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if hasattr(value, "tolist"):
        value = value.tolist()
    return ",".join(map(spelt, value)) if isinstance(value, Sequence) else repr(value)


def each_of(value: Any) -> list[Any]:
    """The values of a flag that may be repeated."""
    return list(value) if isinstance(value, list | tuple) else [value]


class Words:
    """A command that is being spelt, and the data in memory that some of its words stand for."""

    def __init__(self) -> None:
        self.flags: list[bytes] = []
        self.held: dict[str, _core.Item] = {}

    def word_for(self, data: Any, like: Callable[[], _core.Item] | None = None) -> bytes:
        """A path, or a word for anything else. An array without a geometry of its own gets that of `like()`."""
        if is_path(data):
            return existing(data)
        if isinstance(data, Image):
            item = data._item
        elif isinstance(data, Text):
            item = _core.text(data)
        else:
            item = _interop.from_library(data) or _arrays.wrap(data, like=like() if like else None)
        word = f"<{item.kind} {len(self.held) + 1}>"
        self.held[word] = item
        return word.encode()

    def add(self, keyword: str, value: Any) -> None:
        """A flag with its value. True gives the flag alone, and False or None nothing."""
        flag = b"--" + keyword.rstrip("_").replace("_", "-").encode()
        if value is True:
            self.flags.append(flag)
        elif value is not False and value is not None:
            self.flags += [flag, value if isinstance(value, bytes) else os.fsencode(spelt(value))]

    def add_opening(self, flags: Mapping[str, Any]) -> None:
        """Flags that choose an image in a file."""
        for keyword, value in flags.items():
            for one in each_of(value) if keyword.endswith("stack") else [value]:
                self.add(keyword, one)

    def around(self, *places: bytes) -> list[bytes]:
        """The flags, and then the words that are none."""
        return [*self.flags, b"--", *places]
