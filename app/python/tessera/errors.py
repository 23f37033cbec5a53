"""What the package raises and warns of."""

import warnings
from collections.abc import Iterable
from pathlib import Path


class Error(Exception):
    """A failure whose message says what to do about it."""


class UsageError(Error, ValueError):
    """An argument that is wrong whatever the image is."""


class OutOfMemory(Error, MemoryError):
    """The work does not fit."""


class MissingFile(Error, FileNotFoundError):
    """There is nothing at a path."""


class TesseraWarning(UserWarning):
    """A doubt about a file or a result."""


def warn_of(messages: Iterable[str]) -> None:
    """Warns of each, at the line that called the package."""
    for message in messages:
        warnings.warn(message, TesseraWarning, stacklevel=2, skip_file_prefixes=(str(Path(__file__).parent),))
