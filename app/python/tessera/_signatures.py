"""A task's declaration as the signature and the docstring of a function."""

import inspect
import keyword
import textwrap
from typing import Any

Declaration = dict[str, Any]

_ANNOTATIONS = {
    "flag": "bool",
    "integer": "int",
    "number": "float",
    "intensities": "Numbers",
    "seeds": "Sequence[int] | Sequence[Numbers]",
    "data": "Any",
    "numbers": "float | Numbers",
    "rectangle": "Numbers",
    "several": "Any",
    "words": "str",
    "points": "Numbers | Sequence[Numbers]",
    "boxes": "Numbers | Sequence[Numbers]",
}
_SPELLINGS = {
    "intensities": "(low, high)",
    "seeds": "one or a list of (x, y, z[, label[, low, high]])",
    "rectangle": "(x0, x1, y0, y1[, z0, z1])",
    "points": "one or a list of (i, j[, k[, label]])",
    "boxes": "one or a list of (x0, x1, y0, y1[, k])",
}
# Each with its annotation, its default and its help.
_COMMON = {
    "device": ("Literal['auto', 'cpu', 'gpu', 'both']", "auto", "Where to run; auto takes the GPU if there is one."),
    "threads": ("int", 0, "The most CPU threads to use; 0 means all."),
    "gpu": ("int | None", None, "Which GPU; unless given, the one that holds the input, or else the first."),
    "memory": ("float | str | None", None, "The most host memory for this call, such as '2GB'; a number is in MB."),
    "output": (
        "StrPath | None",
        None,
        "A folder for the command line's files. With one, a large scene can be streamed.",
    ),
    "only": (
        "str | Sequence[str] | None",
        None,
        "The files that are wanted, such as 'labels' or 'classes.tif'. Outputs that are in none of them are not made.",
    ),
    "progress": ("Progress | None", None, "Is called now and then with the stage and the fraction that is done."),
}


def keyword_of(flag: str) -> str:
    name = flag.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def result_name(task: Declaration) -> str:
    return f"{task['name'].capitalize()}Result"


def _parameter(declared: Declaration) -> inspect.Parameter:
    is_choice = declared["type"] == "choice"
    annotation = f"Literal{declared['choices']}" if is_choice else _ANNOTATIONS[declared["type"]]
    if declared["tuple"]:
        annotation = "Numbers | Sequence[Numbers]"
    if declared["default"] is None and annotation != "Any":
        annotation += " | None"
    name = keyword_of(declared["name"])
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared["default"], annotation=annotation)


def signature_of(task: Declaration) -> inspect.Signature:
    """Its annotations are strings."""
    kinds = inspect.Parameter
    parameters = [kinds(keyword_of(name), kinds.POSITIONAL_OR_KEYWORD, annotation="Any") for name in task["inputs"]]
    if task["further"]:
        parameters.append(kinds("further", kinds.VAR_POSITIONAL, annotation="Any"))
    parameters += map(_parameter, task["parameters"])
    for name, (annotation, default, _) in _COMMON.items():
        parameters.append(kinds(name, kinds.KEYWORD_ONLY, default=default, annotation=annotation))
    parameters.append(kinds("opening", kinds.VAR_KEYWORD, annotation="Any"))
    return inspect.Signature(parameters, return_annotation=result_name(task))


def _entry(name: str, words: str) -> str:
    return textwrap.fill(f"{name}: {words}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8)


def _help(declared: Declaration) -> str:
    tuples = declared["tuple"] and f"one or a list of ({declared['tuple'].lower().replace(',', ', ')})"
    facts = [declared["unit"], declared["allowed"], tuples or _SPELLINGS.get(declared["type"])]
    known = "; ".join(fact for fact in facts if fact)
    return f"{declared['help']} ({known})" if known else str(declared["help"])


def docstring_of(task: Declaration) -> str:
    lines = [textwrap.fill(task["help"], 100), "", "Args:"]
    lines += [_entry(keyword_of(name), "An image, an array or a path.") for name in task["inputs"]]
    lines += [_entry(keyword_of(one["name"]), _help(one)) for one in task["parameters"]]
    lines += [_entry(name, about) for name, (_, _, about) in _COMMON.items()]
    lines += [_entry("opening", "The keywords of `open`; for a further file, after its own name, as in mask_frame.")]
    lines += ["", "Returns:"]
    lines += [_entry(one["name"], f"{one['title']} ({one['kind']})") for one in task["outputs"]]
    return "\n".join(lines)
