"""The scripts that the window's *Copy as Python* writes, which a test program makes for every task."""

import json
import os
import runpy
import subprocess
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore::tessera.TesseraWarning")
def test_a_copied_script_gives_what_its_command_gives(cli, tmp_path, monkeypatch):
    writer = Path(os.environ["TESSERA_CLI"]).with_name("tessera-file-tests")
    environment = os.environ | {"TESSERA_SCRIPTS": str(tmp_path)}
    subprocess.run([writer, "every task is copied as Python"], env=environment, check=True, capture_output=True)
    scripts = sorted(tmp_path.glob("*/script.py"))
    assert len(scripts) >= 14
    for script in scripts:
        folder = script.parent
        monkeypatch.chdir(folder)
        runpy.run_path(str(script))
        task, *words = (folder / "command.txt").read_text().split()
        cli(task, *(folder / word if (folder / word).is_file() else word for word in words), "-o", folder / "cli")
        by_script, by_command = (
            json.loads((folder / out / "report.json").read_text()) for out in (f"{task}-results", "cli")
        )
        assert by_script["results"] == by_command["results"], script
