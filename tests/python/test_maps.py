"""Composites, samples, accuracy and instances, on arrays and dated files."""

import json

import numpy as np
import pytest

import tessera

pytestmark = pytest.mark.filterwarnings("ignore::tessera.TesseraWarning")
PLACE = {"transform": (5e5, 10, 0, 5e6, 0, -10), "crs": "EPSG:32633"}


@pytest.fixture
def classes():
    """A quarter is class 1, and the rest class 2."""
    return tessera.Image(np.where(np.indices((40, 80))[1] < 20, 1, 2).astype(np.uint8), **PLACE)


def test_sample_draws_points_from_a_map_and_still_gives_the_built_in_images(classes, tmp_path):
    tessera.save(classes, tmp_path / "map.tif")
    assert tessera.sample(classes, per_class=7).figures["points"] == 14
    assert tessera.sample(map=classes).figures["points"] == 100
    assert tessera.sample(str(tmp_path / "map.tif")).figures["points"] == 100
    assert isinstance(tessera.sample(name="pair"), tessera.Image)
    with pytest.raises(tessera.UsageError, match="but brain"):
        tessera.sample("brian")


def test_accuracy_corrects_the_areas_by_the_points(classes, tmp_path):
    def point(column, row, true_class):
        place = {"type": "Point", "coordinates": [5e5 + 10 * column + 5, 5e6 - 10 * row - 5]}
        return {"type": "Feature", "geometry": place, "properties": {"class": true_class}}

    points = [point(5, row, 1) for row in range(20)] + [point(50, row, 1 if row < 5 else 2) for row in range(20)]
    system = {"type": "name", "properties": {"name": PLACE["crs"]}}
    file = tmp_path / "points.geojson"
    file.write_text(json.dumps({"type": "FeatureCollection", "crs": system, "features": points}))
    result = tessera.accuracy(classes, reference=file)
    assert result.overall_accuracy == pytest.approx(0.25 + 0.75 * 0.75)
    assert list(result.areas["area_ha"]) == pytest.approx([8 + 24 / 4, 24 * 3 / 4])


def test_a_composite_is_numpys_median_of_the_clear_dates(tmp_path):
    dates = np.random.default_rng(1).random((7, 12, 15), np.float32)
    (tmp_path / "dates").mkdir()
    for day, values in enumerate(dates, 1):
        tessera.save(tessera.Image(values, **PLACE), tmp_path / f"dates/2024-05-0{day}.tif")
    result = tessera.composite(tessera.open(tmp_path / "dates", clear="b1 < 0.7"))
    assert np.array_equal(result.count, (dates < 0.7).sum(axis=0))
    expected = np.nanmedian(np.where(dates < 0.7, dates, np.nan), axis=0)
    assert np.asarray(result.result) == pytest.approx(expected, nan_ok=True)


def test_touching_discs_are_counted():
    y, x = np.indices((60, 110))
    discs = np.any([np.hypot(x - centre, y - 30) < 14 for centre in (30, 55, 80)], axis=0)
    result = tessera.instances(discs.astype(np.uint8))
    assert result.count == 3
    assert len(set(np.asarray(result.labels)[30, [30, 55, 80]]) - {0}) == 3
