"""A function for each task, made from its declaration. The build writes their stubs into tasks.pyi."""

import functools
from collections.abc import Callable
from typing import Any

from . import _core
from ._signatures import Declaration, docstring_of, keyword_of, signature_of
from ._words import Words, each_of
from .errors import warn_of
from .results import DECLARATIONS, Result

_OPENING = ("series", "image", "layer", "frame", "bands", "stack", "nodata", "names", "units")


def _seeds_in(value: Any) -> list[Any]:
    is_one = isinstance(value, str) or (len(value) > 0 and not hasattr(value[0], "__len__"))
    return [value] if is_one else list(value)


def _grid_of(word: bytes, words: Words, opening: dict[str, Any]) -> _core.Item:
    """The input that a bare array is to lie on. One in a file has to be read for that."""
    if held := words.held.get(word.decode(errors="replace")):
        return held
    flags = Words()
    flags.add_opening({name: value for name, value in opening.items() if name in _OPENING})
    return _core.open(word, flags.flags, None, None)


def _add_argument(words: Words, declared: Declaration, value: Any, grid: Callable[[], _core.Item]) -> None:
    name, kind = declared["name"], declared["type"]
    if value is None:
        return
    if kind in ("data", "several"):
        for one in each_of(value) if kind == "several" else [value]:
            words.add(name, words.word_for(one, like=grid))
    elif kind == "seeds":
        for seed in _seeds_in(value):
            words.add(name, seed)
    else:
        words.add(name, bool(value) if kind == "flag" else value)


def _function_for(task: Declaration) -> Callable[..., Result]:
    signature = signature_of(task)
    parameters = {keyword_of(one["name"]): one for one in task["parameters"]}

    def run(*places: Any, **keywords: Any) -> Result:
        given = signature.bind(*places, **keywords).arguments
        opening = given.get("opening", {})
        for unknown in (name for name in opening if name.rpartition("_")[2] not in _OPENING):
            raise TypeError(f"{task['name']}() got an unexpected keyword argument {unknown!r}")
        words = Words()
        inputs = [words.word_for(given[keyword_of(name)]) for name in task["inputs"]]
        first = functools.partial(_grid_of, inputs[0], words, opening)
        further = [words.word_for(one, first) for one in given.get("further", ())]
        for name in parameters.keys() & given.keys():
            grid = functools.partial(_grid_of, inputs[parameters[name]["input"]], words, opening)
            _add_argument(words, parameters[name], given[name], grid)
        words.add_opening(opening)
        placing = given.get("device", "auto"), given.get("threads", 0), given.get("gpu")
        command = words.around(*inputs, *further)
        result = Result(_core.run(task["name"], command, words.held, *placing, given.get("progress")))
        warn_of(result.warnings)
        return result

    run.__name__ = run.__qualname__ = task["name"]
    run.__doc__ = docstring_of(task)
    run.__dict__["__signature__"] = signature
    return run


__all__ = list(DECLARATIONS)
globals().update({name: _function_for(task) for name, task in DECLARATIONS.items()})
