"""Ultrasound channel data from arrays and from their files."""

from pathlib import Path

import numpy as np
import pytest

import tessera

BARE = Path(__file__).parents[1] / "fixtures/bare.npz"
PROBE = {"pitch": 0.3, "sampling_rate": 20, "angles": [-10, 3, 7], "time_zero": "first-element"}


def envelope_of(source, **keywords):
    return np.asarray(tessera.beamform(source, speed=1540, device="cpu", **keywords).envelope)


@pytest.mark.parametrize("arrange", [np.asarray, np.transpose, np.asfortranarray, lambda rf: rf.astype(np.float64)])
def test_an_array_gives_the_picture_that_its_file_does(arrange, tmp_path):
    array = arrange(np.load(BARE)["rf"])
    expected = envelope_of(tessera.open(BARE, **PROBE))
    np.save(tmp_path / "rf.npy", array)
    assert np.array_equal(envelope_of(tessera.Recording(array, **PROBE)), expected)
    assert np.array_equal(envelope_of(array, **PROBE), expected)
    assert np.array_equal(envelope_of(tmp_path / "rf.npy", **PROBE), expected)


def test_iq_gives_the_picture_that_its_rf_does():
    rf = np.load(BARE)["rf"] - 2048.0
    spectrum = np.fft.fft(rf) * 2 * (np.fft.fftfreq(rf.shape[2]) > 0)
    iq = (np.fft.ifft(spectrum) * np.exp(-0.5j * np.pi * np.arange(rf.shape[2])))[..., ::2]
    grid = {"roi": (0, 4, 10, 14), "pixel": 0.1, "frequency": 5}
    expected = envelope_of(rf, **PROBE, **grid)
    assert np.abs(envelope_of(iq, **PROBE | {"sampling_rate": 10}, **grid) - expected).max() < 0.05 * expected.max()


def test_targets_come_as_one_pair_or_a_list():
    wire = tessera.open(BARE, **PROBE)
    assert tessera.beamform(wire, speed=1540, target=(2, 12)).targets["z_mm"] == pytest.approx([12], abs=0.05)
    both = tessera.beamform(wire, speed=1540, inside=[(2, 12, 1), (2, 12, 2, 1)], outside=(-3, 12, 1))
    assert len(both.contrast["contrast_db"]) == 2


def test_what_is_missing_is_named():
    with pytest.raises(tessera.Error, match=r"pitch.*sampling.rate"):
        tessera.Recording(np.load(BARE)["rf"])
    with pytest.raises(TypeError, match="spacing"):
        tessera.Recording(np.load(BARE)["rf"], spacing=1)
