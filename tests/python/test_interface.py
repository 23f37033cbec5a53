"""The names that users' programs rely on, gathered from the package and held against interface.json."""

import inspect
import json
import os
from pathlib import Path

import tessera

RECORD = Path(__file__).with_name("interface.json")


def members_of(thing):
    """A class's public attributes, and a function's keywords. Those that may be given in order have their places."""
    if inspect.isclass(thing):
        inherited = {*dir(str), *dir(Exception), *dir(OSError)}
        return {name for name in dir(thing) if not name.startswith("_") and name not in inherited}
    parameters = inspect.signature(thing).parameters.values()
    return {
        one.name if one.kind == one.KEYWORD_ONLY else f"{place}: {one.name}"
        for place, one in enumerate(parameters)
        if one.kind != one.VAR_KEYWORD
    }


def present_interface():
    public = {name: thing for name, thing in vars(tessera).items() if not name.startswith("_") and callable(thing)}
    interface = {name: members_of(thing) for name, thing in public.items()}
    for name, task in tessera.results.DECLARATIONS.items():
        interface[name] |= {f"result.{output['name']}" for output in task["outputs"]}
    return interface


def only_in(all_names, others):
    whole = [name for name in all_names if name not in others]
    return whole + [f"{name}.{one}" for name in all_names for one in all_names[name] - others.get(name, set())]


def test_every_function_and_class_keeps_its_names():
    recorded = {name: set(members) for name, members in json.loads(RECORD.read_text()).items()}
    present = present_interface()
    assert only_in(recorded, present) == []
    if os.environ.get("TESSERA_RECORD_INTERFACE"):
        recorded = present
        lines = (f"{json.dumps(name)}: {json.dumps(sorted(present[name]))}" for name in sorted(present))
        RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert only_in(present, recorded) == [], "these are new; run once with TESSERA_RECORD_INTERFACE=1 to promise them"
