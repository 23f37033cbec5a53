"""All that is no task: opening, saving, carrying across a registration, and recipes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, overload

from . import _core
from ._spelling import choices_of, each_of, spelt
from ._values import Numbers, Progress, StrPath, add_value, existing, is_path, item_of, placing_of, source_of
from .errors import UsageError, warn_of
from .images import Image, Labels, data_of
from .results import Result
from .tables import Table
from .tasks import FUNCTIONS


def open(
    path: StrPath,
    *,
    series: str | None = None,
    image: int | None = None,
    layer: str | None = None,
    frame: int | None = None,
    time_axis: bool = False,
    bands: str | Sequence[str | int] | None = None,
    stack: StrPath | Sequence[StrPath] | None = None,
    nodata: float | None = None,
    clear: str | None = None,
    names: StrPath | None = None,
    units: Literal["suv"] | None = None,
    variable: str | None = None,
    pitch: float | None = None,
    probe_radius: float | None = None,
    sampling_rate: float | None = None,
    frequency: float | None = None,
    angles: float | Numbers | None = None,
    start_time: float | None = None,
    time_zero: Literal["centre", "first-element"] | None = None,
    assumed_speed: float | None = None,
    like: Image | None = None,
    progress: Progress | None = None,
) -> Image:
    """Reads a file, a folder or a zip: any that the command line opens, or a folder of `register`'s results.

    Args:
        series, image, layer: Which of several images, as `info` lists them; images count from 1.
        frame: Only this frame, from 0.
        time_axis: The third axis is time.
        bands, stack: Some bands of a raster, by name or number from 1; and files whose bands follow.
        nodata: Voxels with this value have no data.
        clear: There is data only where this holds, as in "cloud == 0"; it sees all of the file's bands.
        names: A table of the labels' names.
        units: "suv" for PET in standardised uptake values.
        variable: For channel data in a .mat, .npy or .npz file, as are those below: the array of the samples.
        pitch, probe_radius: In mm; the radius is that of a convex probe.
        sampling_rate, frequency: In MHz. The frequency is what IQ was mixed down by, or that of RF's pulse.
        angles: Of the plane waves, in degrees; positive if the first element fires first.
        start_time, time_zero: When the first sample was taken, in µs after the centre or the first element fired.
        assumed_speed: The one that the firing delays were made for, in m/s.
        like: For polygons, points and contours: the image on whose grid they become labels.
    """
    which = {"series": series, "image": image, "layer": layer, "frame": frame, "bands": bands}
    how = {"stack": stack, "nodata": nodata, "clear": clear, "names": names, "units": units, "time_axis": time_axis}
    probe = {"variable": variable, "pitch": pitch, "probe_radius": probe_radius, "frequency": frequency}
    clock = {"sampling_rate": sampling_rate, "start_time": start_time, "time_zero": time_zero}
    waves = {"angles": angles, "assumed_speed": assumed_speed}
    choices = choices_of(which | how | probe | clock | waves)
    item = _core.open(existing(path), choices, like._item if like else None, progress)
    warn_of(item.warnings)
    opened: Image = Labels._of(item) if like else data_of(item)
    return opened


def fetch_model(name: str, folder: StrPath | None = None, progress: Progress | None = None) -> str:
    """Brings the weights of a built-in network onto this computer, as `tessera-cli models get`, and gives their file.

    They come from Hugging Face, or from the model.safetensors in `folder`. Tasks fetch what they need by themselves.
    """
    return os.fsdecode(_core.fetch_model(name, None if folder is None else existing(folder), progress))


def info(path: StrPath, **opening: Any) -> list[dict[str, Any]]:
    """Describes each image at a path, or each layer of saved work, as `tessera-cli info --json` does."""
    return list(json.loads(_core.info(existing(path), choices_of(opening)))["images"])


@overload
def sample(name: Literal["brain", "torso", "landscape", "pair", "echoes"]) -> Image: ...  # type: ignore[overload-overlap]
@overload
def sample(name: object = None, **keywords: Any) -> Result: ...
def sample(name: object = None, **keywords: Any) -> Image | Result:
    """Given a name, the built-in simulated image: brain, torso, landscape, pair or echoes.

    Given a map of classes, a stratified random sample of points in it. That is the task `tessera.tasks.sample`, whose
    help has the keywords.
    """
    if isinstance(name, str) and name.isidentifier() and not keywords:
        made: Image = data_of(_core.sample(name))
        return made
    return FUNCTIONS["sample"](*([] if name is None else [name]), **keywords)


def gpu(number: int = 0) -> dict[str, Any]:
    """Starts a GPU, and tells its `name`, whether it is `available` or the `reason` why not, and the bytes that have
    been `uploaded` and `downloaded`."""
    return _core.gpu(number)


def _save_table(table: Table, path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise UsageError("a table can only be written as .csv")
    _core.write_file(os.fsencode(path), table._csv().encode())


def save(
    data: Any,
    path: StrPath,
    *,
    reference: Any = None,
    form: Literal["seg", "rtstruct", "report", "curves"] | None = None,
    **flags: Any,
) -> None:
    """Writes an image, labels, a transform, a table or a text in the format that the name's ending says.

    Args:
        data: Any of those, or an array, or the path of a file to convert. A task's result goes into a folder.
        reference: The image that labels belong to, or the series that DICOM is derived from. For a task's output it is
            the task's input unless given.
        form: For .dcm, what to write; "curves" is for .csv.
        flags: Those of `tessera-cli convert`, such as `dissolve`, `smooth` and `min_area`.
    """
    if isinstance(data, Result):
        return data.save(path)
    if isinstance(data, Table):
        return _save_table(data, Path(path))
    job = _core.Job("convert")
    if reference is None and isinstance(data, Image) and data._item.source:
        reference = Image._of(data._item.source)
    if reference is not None:
        job.add("reference", source_of(reference))

    def grid() -> _core.Item:
        return (open(reference) if is_path(reference) else Image(reference))._item

    if isinstance(data, Image) and data._is_class_map and _core.holds_polygons(os.fsencode(path)):
        flags.setdefault("dissolve", True)
    for keyword, value in {"as": form, **flags}.items():
        add_value(job, keyword, value)
    job.add_input(source_of(data, None if reference is None else grid))
    return warn_of(_core.convert(job, os.fsencode(path)))


def _transform_of(result: Result) -> Any:
    return result.transforms if hasattr(result, "transforms") else result.displacement


def apply(
    input: Any,
    transform: Any,
    *,
    like: Any = None,
    backward: bool = False,
    interpolation: Literal["nearest", "linear", "cubic"] | None = None,
) -> Image:
    """Brings an image or labels across a registration, onto the grid of `like` or else of the transform.

    Args:
        transform: A result of `register` or `motion`, a transform or its path; or a list of them, from the reference to
            the input.
        backward: Go from the fixed image to the moving one.
    """
    job = _core.Job("apply")
    for one in each_of(transform):
        job.add("transform", source_of(_transform_of(one) if isinstance(one, Result) else one))
    if like is not None:
        job.add("like", source_of(like))
    add_value(job, "backward", backward)
    add_value(job, "interpolation", interpolation)
    job.add_input(source_of(input))
    item, doubts = _core.carry(job)
    warn_of(doubts)
    moved: Image = data_of(item)
    return moved


def recipe(
    file: StrPath,
    folder: StrPath,
    /,
    *,
    samples: bool = False,
    device: Literal["auto", "cpu", "gpu"] = "auto",
    threads: int = 0,
    gpu: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
    **inputs: Any,
) -> dict[str, Result]:
    """Runs a recipe, writes its files into a folder, and returns the result of each task by its step's name.

    Args:
        file: Its path, or the name of a shipped one: "brain-visits", "land-cover" or "organs".
        samples: Try it on built-in samples.
        memory: The most host memory for it, such as "2GB". A scene that does not fit is streamed.
        inputs: A path or an image for each of its inputs. `scan_series` and the like choose in a file.
    """
    given, items = {}, {}
    for name, value in inputs.items():
        if is_path(value) or isinstance(value, int | float | list | tuple):
            given[name] = os.fsencode(spelt(value))
        else:
            items[name] = item_of(value)
    if samples and inputs:
        raise UsageError("give either samples or inputs, not both")
    placing = placing_of(device, threads, gpu, memory)
    steps, doubts = _core.recipe(os.fsencode(file), os.fsencode(folder), given, items, samples, placing, progress)
    warn_of(doubts)
    return {step.name: Result(step) for step in steps}
