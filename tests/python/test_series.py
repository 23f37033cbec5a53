"""Series, and labels with frames, as arrays."""

import nibabel
import numpy as np
import pytest

import tessera


@pytest.fixture
def radii():
    return 14 - 4 * np.sin(np.arange(10) * np.pi / 10) ** 2


@pytest.fixture
def disc(radii):
    """The distance from the rim of a disc that beats, as t, z, y, x."""
    y, x = np.indices((64, 60))
    return np.hypot(x - 30, y - 33)[None, None] - radii[:, None, None, None]


def test_labels_are_tracked_into_an_array_with_frames(disc, radii):
    cine = tessera.Image(np.clip(0.5 - disc, 0, 1).astype(np.float32), spacing=(2, 2, 2))
    drawn = (disc < 0).astype(np.uint8)
    result = tessera.track(cine, labels=drawn[0], start_frame=0)
    assert np.asarray(result.labels).shape == drawn.shape
    assert result.ejection_fraction == pytest.approx(100 * (1 - (radii.min() / radii.max()) ** 2), abs=4)
    assert list(result.labels.statistics()["frame"]) == list(range(10))

    drawn[1:5] = drawn[6:] = 0
    both = np.asarray(tessera.track(cine, labels=drawn).labels)
    assert np.array_equal(both[[0, 5]], drawn[[0, 5]])
    with pytest.raises(tessera.Error, match="has 4 frames and its image has 10"):
        tessera.track(cine, labels=drawn[:4])


def test_motion_gives_a_matrix_for_each_frame():
    head = np.asarray(tessera.sample("brain"))[::3, ::3, ::3]
    series = tessera.Image(np.stack([np.roll(head, shift, axis=2) for shift in (0, 1, -2)]), spacing=(3, 3, 3))
    result = tessera.motion(series, reference_frame=0)
    assert result.transforms.matrix[:, 0, 3] == pytest.approx([0, 3, -6], abs=0.1)
    again = np.asarray(tessera.apply(series, result, interpolation="cubic"))
    middle = np.s_[:, 10:-10, 10:-10, 10:-10]
    assert again[middle] == pytest.approx(np.asarray(result.corrected)[middle], abs=0.1)


def test_the_third_axis_is_read_as_time(tmp_path, voxels):
    nibabel.save(nibabel.Nifti1Image(voxels.T, np.eye(4)), tmp_path / "stack.nii")
    assert tessera.open(tmp_path / "stack.nii", time_axis=True).shape == (14, 1, 22, 36)
    result = tessera.calculate(tmp_path / "stack.nii", expression="tmax(a)", time_axis=True)
    assert np.array_equal(np.asarray(result.result), voxels.max(axis=0))
