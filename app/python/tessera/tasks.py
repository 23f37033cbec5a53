"""A function for each task, made from its declaration. The build writes their stubs into tasks.pyi."""

import functools
import os
from collections.abc import Callable
from typing import Any

from . import _core
from ._signatures import Declaration, docstring_of, keyword_of, signature_of
from ._spelling import choices_of, each_of, flag_of, spelt
from ._values import add_value, is_path, placing_of, source_of
from .errors import warn_of
from .images import Recording
from .results import DECLARATIONS, Result


def _marks_in(value: Any) -> list[Any]:
    is_one = isinstance(value, str) or (len(value) > 0 and not hasattr(value[0], "__len__"))
    return [value] if is_one else list(value)


def _grid_of(source: bytes | _core.Item, opening: dict[str, Any]) -> _core.Item:
    """The input that a bare array is to lie on. One in a file has to be read for that."""
    if isinstance(source, _core.Item):
        return source
    own = {name: value for name, value in opening.items() if flag_of(name) in _core.open_options}
    return _core.open(source, choices_of(own), None, None)


def _take_recording(given: dict[str, Any], name: str) -> None:
    """Makes channel data of the input `name`, if it is an array and keywords say how it was taken."""
    opening = given.get("opening", {})
    described = [keyword for keyword in opening if flag_of(keyword) in _core.recording_options]
    if described and not is_path(given[name]):
        given[name] = Recording(given[name], **{keyword: opening.pop(keyword) for keyword in described})


def _add_argument(job: _core.Job, declared: Declaration, value: Any, grid: Callable[[], _core.Item]) -> None:
    name, kind = declared["name"], declared["type"]
    if value is None:
        return
    if kind in ("data", "several"):
        for one in each_of(value) if kind == "several" else [value]:
            job.add(name, source_of(one, like=grid))
    else:
        for one in _marks_in(value) if kind in ("seeds", "points", "boxes") or declared["tuple"] else [value]:
            add_value(job, name, bool(one) if kind == "flag" else one)


def _function_for(task: Declaration) -> Callable[..., Result]:
    signature = signature_of(task)
    parameters = {keyword_of(one["name"]): one for one in task["parameters"]}

    def run(*places: Any, **keywords: Any) -> Result:
        given = signature.bind(*places, **keywords).arguments
        opening = given.get("opening", {})
        job = _core.Job(task["name"])
        if job.has("pitch"):
            _take_recording(given, keyword_of(task["inputs"][0]))
        for name, value in opening.items():
            is_option = any(f"-{flag_of(name)}".endswith(f"-{option}") for option in _core.open_options)
            if not is_option or not job.has(flag_of(name)):
                raise TypeError(f"{task['name']}() got an unexpected keyword argument {name!r}")
            add_value(job, name, value)
        inputs = [source_of(given[keyword_of(name)]) for name in task["inputs"]]
        grids = [functools.partial(_grid_of, one, opening) for one in inputs]
        for source in [*inputs, *(source_of(one, grids[0]) for one in given.get("further", ()))]:
            job.add_input(source)
        # Points and boxes are numbered in the order of the keywords.
        for name in (name for name in dict.fromkeys([*keywords, *given]) if name in parameters):
            _add_argument(job, parameters[name], given[name], grids[parameters[name]["input"]])
        if given.get("only") is not None:
            job.add("only", os.fsencode(spelt(given["only"])))
        placing = placing_of(
            given.get("device", "auto"), given.get("threads", 0), given.get("gpu"), given.get("memory")
        )
        output = None if given.get("output") is None else os.fsencode(given["output"])
        result = Result(_core.run(job, placing, output, given.get("progress")))
        warn_of(result.warnings)
        return result

    run.__name__ = run.__qualname__ = task["name"]
    run.__doc__ = docstring_of(task)
    run.__dict__["__signature__"] = signature
    return run


FUNCTIONS = {name: _function_for(task) for name, task in DECLARATIONS.items()}
globals().update(FUNCTIONS)
# The package's own `sample` also gives the built-in images.
__all__ = [name for name in FUNCTIONS if name != "sample"]
