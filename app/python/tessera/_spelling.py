"""Keywords and their values as the command line spells them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any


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


def flag_of(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def choices_of(opening: Mapping[str, Any]) -> list[tuple[str, bytes]]:
    """The options that choose an image in a file, with an entry for each of several values."""
    given = ((name, value) for name, value in opening.items() if value is not None)
    return [(flag_of(name), os.fsencode(spelt(one))) for name, value in given for one in each_of(value)]
