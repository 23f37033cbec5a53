"""Prints tasks.pyi."""

import inspect
import textwrap

from ._signatures import Declaration, docstring_of, result_name, signature_of
from .results import DECLARATIONS
from .tasks import __all__ as exported

_HEAD = """# Made from the tasks' declarations.
from collections.abc import Callable, Sequence
from typing import Any, Literal

from ._values import Numbers, Progress, StrPath
from .images import Image, Labels, Transform
from .results import Result
from .tables import Table, Text

FUNCTIONS: dict[str, Callable[..., Result]]
"""
_COUNTED = {"one": "{}", "optional": "{} | None", "several": "list[{}]"}


class _Source(str):
    """An annotation that is printed without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _stub(task: Declaration) -> str:
    signature = signature_of(task)
    parameters = [one.replace(annotation=_Source(one.annotation)) for one in signature.parameters.values()]
    plain = inspect.Signature(parameters, return_annotation=_Source(result_name(task)))
    outputs = "".join(f"    {one['name']}: {_COUNTED[one['count']].format(one['kind'])}\n" for one in task["outputs"])
    docstring = textwrap.indent(f'r"""{docstring_of(task)}\n"""', "    ")
    return f"class {result_name(task)}(Result):\n{outputs}\ndef {task['name']}{plain}:\n{docstring}\n"


if __name__ == "__main__":
    print(_HEAD, f"__all__ = {exported}\n", *map(_stub, DECLARATIONS.values()), sep="\n")
