import json
import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest

import tessera


@pytest.fixture
def cli(tmp_path):
    """Runs tessera-cli in the test's folder."""
    program = os.environ.get("TESSERA_CLI") or pytest.skip("TESSERA_CLI does not name the command line")

    def run(*words):
        return subprocess.run([program, *map(str, words)], cwd=tmp_path, check=True, capture_output=True, text=True)

    return run


@pytest.fixture
def task_report(cli, tmp_path):
    """Runs a task on the command line into the folder `cli`."""

    def run(*words):
        cli(*words, "-o", "cli", "--device", "cpu")
        return json.loads((tmp_path / "cli/report.json").read_text())

    return run


@pytest.fixture
def voxels():
    """Three blocks of tissue with noise, as z, y, x."""
    blocks = np.repeat([300, 700, 1000], 12)[None, None, :] + np.random.default_rng(1).normal(0, 20, (14, 22, 36))
    return blocks.astype(np.int16)


@pytest.fixture
def scan(tmp_path, voxels):
    """Those in a NIfTI file that nibabel wrote, turned and with unequal sides."""
    affine = np.array([[0, -1.5, 0, 10], [0.8, 0, 0, -20], [0, 0, 2.5, 30], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(voxels.T, affine), tmp_path / "scan.nii.gz")
    return tmp_path / "scan.nii.gz"


@pytest.fixture
def real_data():
    folder = Path(os.environ.get("TESSERA_DATA", Path(__file__).parents[3] / "shared/data"))
    return folder if folder.is_dir() else pytest.skip(f"there is no real data in {folder}")


@pytest.fixture
def card():
    status = tessera.gpu()
    return status if status["available"] else pytest.skip(f"there is no GPU: {status['reason']}")
