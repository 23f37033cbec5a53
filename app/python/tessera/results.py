"""What a task gives."""

import functools
import json
import os
from pathlib import Path
from typing import Any

from . import _core
from ._values import StrPath
from .images import Image, Labels, data_of, picture_from
from .tables import Table

DECLARATIONS = {task["name"]: task for task in _core.declarations()}


class Result:
    """A task's outputs as attributes, and likewise its figures, unless an output has their name.

    An output that did not come, or that `only` left out, is None, and one of which there are several is a list. A table
    of statistics that the command line would write is an attribute too. The images of a run that was streamed are read
    from its folder when they are first asked for.
    """

    def __init__(self, step: _core.Step) -> None:
        self._step = step
        self._tables: dict[str, str] = {}
        products = step.products()
        self._streamed = step.streamed()
        for output in DECLARATIONS[step.task]["outputs"]:
            if output["name"] in self._streamed and output["table"]:
                self._tables[output["table"]] = output["name"]
            if output["name"] in self._streamed:
                continue
            made = [data_of(item) for name, item in products if name == output["name"]]
            setattr(self, output["name"], made if output["count"] == "several" else made[0] if made else None)
            if made and output["classes"]:
                made[0]._is_class_map = True
            if made and output["table"]:
                self._tables[output["table"]] = output["name"]

    @property
    def summary(self) -> str:
        """The outcome in one line."""
        return self._step.summary

    @functools.cached_property
    def report(self) -> dict[str, Any]:
        """What the command line writes as report.json."""
        return dict(json.loads(self._step.report()))

    @property
    def figures(self) -> dict[str, Any]:
        """The report's `results`."""
        return dict(self.report["results"])

    @property
    def warnings(self) -> list[str]:
        """Doubts about the inputs and the result."""
        return self._step.warnings

    def save(self, folder: StrPath) -> None:
        """Writes the files that the command line would."""
        self._step.save(os.fsencode(folder))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._streamed:
            return self._read(name)
        if name in self._tables and self._streamed:
            return Table._read(Path(os.fsdecode(self._streamed[self._tables[name]])).with_name(name + ".csv"))
        if name in self._tables:
            return getattr(self, self._tables[name]).statistics()
        if name in self.report["results"]:
            return self.report["results"][name]
        raise AttributeError(f"{self._step.task} gives nothing called {name}, but {', '.join(self._names())}")

    def _read(self, name: str) -> Image:
        declared = next(one for one in DECLARATIONS[self._step.task]["outputs"] if one["name"] == name)
        item = _core.open(self._streamed[name], [], None, None)
        image: Image = Labels._of(item) if declared["kind"] == "Labels" else data_of(item)
        image._is_class_map = declared["classes"]
        setattr(self, name, image)
        return image

    def _names(self) -> list[str]:
        outputs = [output["name"] for output in DECLARATIONS[self._step.task]["outputs"]]
        return list(dict.fromkeys([*outputs, *self._tables, *self.figures]))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._names()]

    def __repr__(self) -> str:
        return f"<tessera.Result of {self._step.task}: {self.summary}>"

    def _repr_png_(self) -> bytes | None:
        return None if self._step.in_strips else picture_from(self._step.write_picture)
