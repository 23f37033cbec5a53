"""Arrays, files and other libraries' images."""

import gc
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest
import rasterio
import SimpleITK

import tessera

pytestmark = pytest.mark.filterwarnings("ignore::tessera.TesseraWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_numpy_goes_in_and_out_without_a_copy(voxels):
    image = tessera.Image(voxels, spacing=(1, 2, 3))
    back = np.asarray(image)
    assert np.shares_memory(back, voxels) and not back.flags.writeable
    assert np.shares_memory(np.from_dlpack(image), voxels)
    voxels[...] = 7
    assert tessera.calculate(image, expression="b1 + 1").mean == 8


def test_an_array_outlives_its_result(voxels):
    labels = np.asarray(tessera.watershed(voxels, regions=3).labels)
    expected = labels.copy()
    gc.collect()
    tessera.watershed(voxels[::-1], regions=9).labels.statistics()
    assert np.array_equal(labels, expected)


@pytest.mark.parametrize("dtype", ["bool", "int64", "uint64", ">i2", "float16", "float64", "uint32", "int8"])
def test_any_array_keeps_its_values(dtype):
    array = np.random.default_rng(2).integers(0, 100, (9, 12, 14)).astype(dtype)
    for view in (array, array.T, array[::-1, ::2]):
        assert np.array_equal(tessera.Image(view), view)


def test_nibabel_and_simpleitk_agree_with_the_file_each_way(scan, voxels):
    opened = tessera.open(scan)
    assert np.array_equal(opened, voxels)
    for theirs in (nibabel.load(scan), SimpleITK.ReadImage(scan)):
        assert np.array_equal(tessera.Image(theirs), voxels)
        assert tessera.Image(theirs).affine == pytest.approx(opened.affine, abs=1e-5)
    assert opened.to_nibabel().affine == pytest.approx(nibabel.load(scan).affine)
    assert np.array_equal(opened.to_nibabel().dataobj, voxels.T)
    corner = SimpleITK.ReadImage(scan).TransformIndexToPhysicalPoint((3, 5, 7))
    assert opened.to_simpleitk().TransformIndexToPhysicalPoint((3, 5, 7)) == pytest.approx(corner, abs=1e-4)
    assert opened.to_simpleitk()[3, 5, 7] == voxels[7, 5, 3]


def test_a_map_keeps_its_place_bands_and_gaps_through_rasterio(tmp_path):
    bands = np.random.default_rng(3).integers(1, 900, (2, 30, 40), np.uint16)
    bands[:, :4] = 0
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 500000, 0, -10, 5300000)}
    with rasterio.open(tmp_path / "a.tif", "w+", "GTiff", 40, 30, 2, dtype="uint16", nodata=0, **place) as dataset:
        dataset.write(bands)
        dataset.descriptions = ("red", "nir")
        from_memory = tessera.calculate(dataset, expression="nir - red").result
    with rasterio.open(tmp_path / "a.tif") as dataset:
        from_file = tessera.calculate(dataset, expression="nir - red").result
    for result in (from_memory, from_file):
        with result.to_rasterio() as back:
            assert (back.crs.to_epsg(), back.transform) == (32633, place["transform"])
            values = np.ma.masked_invalid(back.read(1, masked=True))
        assert values.mask[:4].all() and np.array_equal(values[4:], (bands[1].astype(int) - bands[0])[4:])


@pytest.mark.parametrize("ending", [".nii.gz", ".nrrd", ".mha", ".raw"])
def test_what_is_saved_opens_again(ending, scan, tmp_path):
    labels = tessera.watershed(scan, regions=5).labels
    tessera.save(labels, tmp_path / f"labels{ending}")
    again = tessera.open(tmp_path / f"labels{ending}")
    assert np.array_equal(again, labels)
    assert again.affine == pytest.approx(labels.affine, abs=1e-5)


def test_a_file_that_was_read_is_not_overwritten(scan):
    with pytest.raises(tessera.Error, match="is an input"):
        tessera.save(tessera.watershed(scan).labels, scan)


def test_saved_work_opens_by_layer():
    work = FIXTURES / "version-1.tessera"
    assert "My labels" in [layer["name"] for layer in tessera.info(work)]
    labels = tessera.open(work, layer="My labels")
    assert labels.names == {1: "=1+1"}
    assert list(labels.statistics()["name"]) == ["=1+1"]


def test_the_shipped_recipes_run_on_their_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    visits = tessera.recipe("brain-visits", "visits", samples=True)
    assert visits["after"].brain_ml / visits["before"].brain_ml == pytest.approx(0.971, abs=0.01)
    assert visits["change"].volume_change["change (%)"][1:] == pytest.approx([-2.9, -2.9], abs=0.6)
    assert tessera.recipe("land-cover", "cover", samples=True)["map"].macro_f1 > 0.95
    organs = tessera.recipe("organs", "organs", samples=True)["organs"]
    assert tessera.open("organs/organs.dcm").names == {1: "Liver"}
    tessera.save(organs.labels, "again.dcm")
    assert np.array_equal(tessera.open("again.dcm"), tessera.open("organs/organs.dcm"))


NEIGHBOURS = """
import importlib, importlib.util, sys
for name in sys.argv[2:]:
    if importlib.util.find_spec(name):
        importlib.import_module(name)
import h5py, numpy, rasterio, SimpleITK, tessera
scene = tessera.Image(numpy.eye(40, dtype="uint8"), transform=(5e5, 1, 0, 5e6, 0, -1), crs="EPSG:32633")
tessera.save(tessera.multires(scene, scale=5).labels, "labels.gpkg")
tessera.save(scene, "scene.tif")
assert rasterio.open("scene.tif").crs.to_epsg() == 32633 and SimpleITK.ReadImage("scene.tif").GetSize() == (40, 40)
assert tessera.open(sys.argv[1]).shape[2] == h5py.File(sys.argv[1])["channel_data/data/real"].shape[-1]
ours = [line for line in open("/proc/self/maps") if "tessera" in line and ".so" in line]
assert not any("Qt" in line or "vtk" in line or "/env-" in line and "gdal" in line for line in ours)
"""


@pytest.mark.parametrize("first", [True, False])
def test_it_works_beside_packages_with_their_own_libraries(first, tmp_path):
    others = ["torch", "rasterio", "SimpleITK", "h5py"]
    order = ["tessera", *others] if first else [*others, "tessera"]
    command = [sys.executable, "-c", NEIGHBOURS, FIXTURES / "focused-sector.uff", *order]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
