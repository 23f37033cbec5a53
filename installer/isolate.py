"""usage: isolate.py MODULE LIBRARY_FOLDER

Keeps the libraries in the wheel apart from those of the same names that other packages bring, such as rasterio's GDAL,
h5py's HDF5 and the system's C++ library. The loader takes whichever of one name came first for all.
"""

import os
import subprocess
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

WEAK, UNIQUE = 2, 10
INFO_OFFSET = 4  # Within a symbol's entry.


def patchelf(file: Path, *flags: str) -> str:
    """Runs patchelf on a file, and returns what it prints."""
    return subprocess.run(["patchelf", *flags, file], check=True, capture_output=True, text=True).stdout


def weaken_unique_symbols(file: Path) -> None:
    """The loader shares these across the whole process, so two C++ libraries would muddle each other's locales."""
    with file.open("r+b") as stream:
        table = ELFFile(stream).get_section_by_name(".dynsym")
        entries = bytearray(table.data())
        for place in range(INFO_OFFSET, len(entries), table["sh_entsize"]):
            if entries[place] >> 4 == UNIQUE:
                entries[place] = WEAK << 4 | entries[place] & 0xF
        stream.seek(table["sh_offset"])
        stream.write(entries)


def rename_libraries(folder: Path) -> dict[str, str]:
    """Leaves one file for each library, since a wheel holds no links. Returns its new name for each old one."""
    files = {path: path.resolve() for path in folder.glob("*.so*")}
    new_names = {path.name: "libtessera-" + real.name.removeprefix("lib") for path, real in files.items()}
    for path in files:
        if path.is_symlink():
            path.unlink()
        else:
            patchelf(path.rename(folder / new_names[path.name]), "--set-soname", new_names[path.name])
    return new_names


def isolate(module: Path, folder: Path) -> None:
    """Has the module, the libraries and their plug-ins find each other, and nothing else, by the new names."""
    new_names = rename_libraries(folder)
    for file in [module, *folder.rglob("*.so*")]:
        needed = [name for name in patchelf(file, "--print-needed").split() if name in new_names]
        if needed:
            patchelf(file, *(word for name in needed for word in ("--replace-needed", name, new_names[name])))
        patchelf(file, "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, file.parent)}")
        weaken_unique_symbols(file)


if __name__ == "__main__":
    isolate(Path(sys.argv[1]), Path(sys.argv[2]))
