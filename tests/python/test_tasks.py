"""Tasks as functions, against the command line."""

import gzip
import inspect
import re
import signal
import subprocess
import sys
import threading
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest

import tessera

pytestmark = pytest.mark.filterwarnings("ignore::tessera.TesseraWarning")


def unpacked(file):
    """The same bytes do not always pack alike, so files are compared by what they hold."""
    stored = file.read_bytes()
    if file.suffix == ".png":
        head, _, rows = stored.partition(b"IDAT")
        return head[:-4] + zlib.decompressobj().decompress(rows)
    return gzip.decompress(stored) if file.suffix == ".gz" else stored


@pytest.mark.parametrize(
    ("task", "keywords", "flags"),
    [
        ("watershed", {"regions": 30, "multi_degree": True}, ["--regions", 30, "--multi-degree"]),
        ("bcfcm", {"classes": 3, "roi": (0, 30, 2, 20)}, ["--classes", 3, "--roi", "0,30,2,20"]),
        ("grow", {"seed": [(2, 3, 4), (30, 3, 4, 5)]}, ["--seed", "2,3,4", "--seed", "30,3,4,5"]),
        ("grow", {"seed": np.array([2, 3, 4]), "range": (-5, 400)}, ["--seed", "2,3,4", "--range", "-5,400"]),
        ("calculate", {"expression": "-b1 / 3"}, ["--expression", "-b1 / 3"]),
    ],
)
def test_a_task_writes_the_very_files_that_the_command_line_does(task, keywords, flags, scan, task_report, tmp_path):
    report = task_report(task, scan, *flags)
    result = getattr(tessera, task)(tessera.open(scan), device="cpu", **keywords)
    result.save(tmp_path / "python")
    assert result.figures == report["results"]
    for name in report["files"]:
        assert unpacked(tmp_path / "python" / name) == unpacked(tmp_path / "cli" / name), name


def test_only_leaves_out_the_other_outputs_and_their_files(scan, tmp_path):
    whole = tessera.bcfcm(scan, device="cpu")
    result = tessera.bcfcm(scan, device="cpu", only=["labels", "statistics.csv"])
    assert result.corrected is None
    assert np.array_equal(result.labels, whole.labels)
    assert result.figures == whole.figures
    result.save(tmp_path / "out")
    assert {file.name.split(".")[0] for file in (tmp_path / "out").iterdir()} == {"labels", "statistics", "report"}
    with pytest.raises(tessera.UsageError, match="lables"):
        tessera.bcfcm(scan, only="lables")


def test_real_files_of_each_kind_give_the_command_lines_figures(real_data, task_report):
    geo = real_data / "geo/scenes/kampala_rgb_15cm.tif"
    assert (
        tessera.multires(geo, scale=60, device="cpu").figures == task_report("multires", geo, "--scale", 60)["results"]
    )
    echoes = real_data / "ultrasound/probes/linear_focused.uff"
    assert (
        tessera.soundspeed(tessera.open(echoes), device="cpu").figures == task_report("soundspeed", echoes)["results"]
    )


def test_every_task_and_flag_of_the_command_line_is_there(cli):
    for task in tessera.tasks.FUNCTIONS:
        parameters = cli(task, "--help").stdout.partition("Parameters:")[2].partition("Every further")[0]
        flags = set(re.findall(r"^ {2,12}--([a-z-]+)", parameters, re.MULTILINE))
        function = getattr(tessera.tasks, task)
        keywords = {name.rstrip("_").replace("_", "-") for name in inspect.signature(function).parameters}
        assert flags and flags <= keywords
        assert "Returns:" in function.__doc__


def test_outputs_are_attributes_and_feed_the_next_task(scan, voxels):
    tissues = tessera.bcfcm(scan)
    labels = np.asarray(tessera.watershed(tissues.corrected, regions=3).labels)
    assert labels.shape == voxels.shape
    assert len({labels[7, 11, 5], labels[7, 11, 18], labels[7, 11, 30]}) == 3
    table = tissues.statistics.to_pandas()
    assert isinstance(table, pandas.DataFrame)
    assert table["volume (mL)"].sum() == pytest.approx(np.count_nonzero(tissues.labels) * 0.003)
    with pytest.raises(AttributeError, match="corrected"):
        _ = tissues.corected


def test_an_array_as_a_mask_lies_on_the_input(scan, voxels):
    mask = voxels > 500
    assert np.array_equal(np.asarray(tessera.watershed(tessera.open(scan), mask=mask).labels) > 0, mask)
    assert np.array_equal(np.asarray(tessera.watershed(scan, mask=mask).labels) > 0, mask)


def test_a_registration_carries_labels(scan):
    fixed = tessera.sample("pair")
    moving = tessera.Image(np.roll(fixed, 3, axis=2), like=fixed)
    aligned = tessera.register(fixed, moving, model="shift")
    assert aligned.linear.matrix[:3, 3] == pytest.approx([4.5, 0, 0], abs=0.2)
    bright = tessera.Image(np.asarray(moving) > 800, like=moving)
    assert np.mean(np.asarray(tessera.apply(bright, aligned)) == (np.asarray(fixed) > 800)) > 0.999


def test_mistakes_are_exceptions_that_name_their_cause(scan, tmp_path):
    with pytest.raises(ValueError, match="classes must be"):
        tessera.bcfcm(scan, classes=99)
    with pytest.raises(TypeError, match="clases"):
        tessera.bcfcm(scan, clases=3)
    with pytest.raises(FileNotFoundError, match="absent"):
        tessera.open(tmp_path / "absent.nii")
    with pytest.raises(tessera.Error, match="outside the image"):
        tessera.grow(scan, seed=(500, 0, 0))
    with pytest.raises(tessera.UsageError, match="channels"):
        tessera.multires(np.zeros((20, 20, 3), np.uint8))


def test_doubts_are_warnings_at_the_callers_line(scan):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tessera.watershed(scan, regions=10**6)
    assert [(one.category, one.filename) for one in caught] == [(tessera.TesseraWarning, __file__)]


def test_a_long_call_reports_progress_lets_threads_run_and_stops_on_ctrl_c():
    fixed = tessera.sample("pair")
    moving = tessera.Image(np.roll(fixed, 3, axis=2), like=fixed)
    working = threading.Event()
    fractions = []

    def note(stage, fraction):
        fractions.append(fraction)
        working.set()

    def interrupt():
        working.wait()
        signal.raise_signal(signal.SIGINT)

    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        tessera.register(fixed, moving, device="cpu", threads=1, progress=note)
    assert max(fractions) < 1


def test_calls_work_side_by_side_and_inside_one_another(voxels):
    def basins(progress=None):
        return tessera.watershed(voxels, device="cpu", progress=progress).basins

    expected = basins()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(basins, [None] * 12)) == [expected] * 12
    inner = []
    assert basins(lambda *_: inner.append(basins())) == expected
    assert set(inner) == {expected}


def test_a_forked_child_does_not_wait_for_its_parents_threads():
    # A fresh process on one thread, because a worker of the pool may hold a lock at the moment of a fork.
    script = (
        "import os, numpy, tessera\n"
        "scan = numpy.random.default_rng(1).random((14, 22, 36))\n"
        "def basins(): return tessera.watershed(scan, device='cpu', threads=1).basins\n"
        "expected = basins()\n"
        "if os.fork() == 0: os._exit(basins() != expected)\n"
        "raise SystemExit(os.wait()[1] != 0)\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_images_results_and_tables_show_in_a_notebook(scan):
    result = tessera.watershed(scan, regions=4)
    for shown in (result, result.labels, tessera.open(scan), tessera.sample("echoes")):
        assert shown._repr_png_().startswith(b"\x89PNG")
    assert "&lt;b&gt;" in tessera.Table({"name": ["<b>"]})._repr_html_()


def test_the_stubs_catch_a_wrong_call(tmp_path):
    script = tmp_path / "use.py"
    script.write_text(
        "import tessera\n"
        "names: dict[int, str] = tessera.watershed('a.nii', regions=3).labels.names\n"
        "tessera.watershed('a.nii', gradient='steep')\n"
    )
    checked = subprocess.run([sys.executable, "-m", "mypy", script.name], cwd=tmp_path, capture_output=True, text=True)
    assert re.findall(r"use.py:(\d+): error", checked.stdout) == ["3"], checked.stdout


def test_saving_replaces_no_file_of_the_users_and_a_table_keeps_its_link(scan, tmp_path):
    result = tessera.bcfcm(scan, device="cpu")
    mine = tmp_path / "out" / "labels.nii.gz"
    mine.parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(tessera.Error, match="no record of writing"):
        result.save(mine.parent)
    assert [file.read_text() for file in mine.parent.iterdir()] == ["mine"]

    link = tmp_path / "link.csv"
    link.symlink_to("real.csv")
    tessera.save(tessera.Table({"name": ["Leber"], "ml": [1.5]}), link)
    assert link.is_symlink()
    assert (tmp_path / "real.csv").read_text() == "name,ml\nLeber,1.5\n"


def test_a_call_with_a_folder_streams_a_scene_in_a_quarter_of_its_memory(cli, tmp_path):
    y, x = np.indices((5400, 800))
    fields = (40 * ((x // 37 + y // 29) % 5) + np.random.default_rng(1).integers(0, 4, x.shape)).astype(np.uint8)
    scene = tessera.Image(fields, transform=(5e5, 1, 0, 5e6, 0, -1), crs="EPSG:32633")
    tessera.save(scene, tmp_path / "scene.tif")
    limit = 40e-6 * fields.size / 4
    with pytest.raises(tessera.OutOfMemory, match="output="):
        tessera.multires(tmp_path / "scene.tif", scale=20, device="cpu", memory=limit)
    cli("multires", "scene.tif", "--scale", 20, "--memory", limit, "--device", "cpu", "-o", "cli")
    expected = np.asarray(tessera.open(tmp_path / "cli/labels.tif"))
    for source in (tmp_path / "scene.tif", scene):
        with pytest.warns(tessera.TesseraWarning, match="strips"):
            result = tessera.multires(source, scale=20, device="cpu", memory=limit, output=tmp_path / "out")
        assert result.streamed and isinstance(result.labels, tessera.Labels)
        assert np.array_equal(result.labels, expected)
        assert len(result.statistics["id"]) == result.segments


def test_cleaned_labels_are_still_measured_on_their_scan():
    scan = tessera.sample("pair")
    cleaned = tessera.tidy(tessera.bcfcm(scan, device="cpu").labels, keep_largest=True, device="cpu").labels
    means = next(column for title, column in cleaned.statistics().items() if title.startswith("mean"))
    assert means[-1] == pytest.approx(np.asarray(scan)[np.asarray(cleaned) == 3].mean())
