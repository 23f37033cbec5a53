"""The network runtime in the wheel."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import tessera


def test_points_and_boxes_are_numbered_in_the_order_of_their_keywords():
    truth = np.zeros((60, 140), np.uint8)
    for label, left in enumerate((20, 60, 100), 1):
        truth[20:40, left : left + 20] = label
    picture = np.where(truth > 0, 200, 40).astype(np.uint8)
    found = tessera.prompt(picture, box=(18, 42, 18, 42), point=[(70, 30), (110, 30)], device="cpu")
    assert np.mean(np.asarray(found.labels) != truth) < 0.01


def test_a_model_is_taken_from_a_folder(tmp_path, monkeypatch):
    shutil.copy(tessera.fetch_model("dinov2-small"), tmp_path / "model.safetensors")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(tessera.Error, match="HF_HUB_OFFLINE"):
        tessera.fetch_model("dinov2-small")
    assert Path(tessera.fetch_model("dinov2-small", tmp_path)).is_relative_to(tmp_path / "hub")
