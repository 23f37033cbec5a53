"""Lets pip build the package. It needs the project's toolchain and not pip's, so `./run wheel` does the work."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON = (3, 12)


class UnsupportedOperation(Exception):
    """PEP 517's name for the refusal to make a source archive."""


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """Puts the wheel into a folder, and returns its name."""
    # Said now, and not after the build.
    if sys.version_info < OLDEST_PYTHON:
        raise SystemExit("Tessera needs Python 3.12 or later.")
    subprocess.run([ROOT / "run", "wheel"], check=True)
    (wheel,) = (ROOT / "build").glob("tessera-*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> NoReturn:
    """The repository is the source."""
    raise UnsupportedOperation("install from the repository, or build a wheel")
