"""The last step of action.yml, run as a runner would run it."""

import os
import shutil
import subprocess
from pathlib import Path

import yaml
from conftest import MANNEQUIN, PROGRAM, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def run_action(**given):
    step, given = ACTION["runs"]["steps"][-1], {"program": str(PROGRAM), **given}
    values = {
        f"${{{{ inputs.{name} }}}}": given.get(name.replace("-", "_"), declared.get("default", ""))
        for name, declared in ACTION["inputs"].items()
    }
    assert set(step["env"].values()) == set(values)
    variables = {**os.environ, **{name: values[expression] for name, expression in step["env"].items()}}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=variables, capture_output=True, text=True)


def test_findings_fail_the_step_and_annotate_their_file():
    shutil.copy(MANNEQUIN, "good.glb")
    assert run_action(target="godot").returncode == 0
    Path("broken.glb").write_text("glTF")
    failed = run_action()
    assert failed.returncode == 1 and "::error file=broken.glb" in failed.stdout
    assert run_action(fail_on="never").returncode == 0


def test_inputs_stay_text():
    names = ["my hero.glb", "$HOME 'and' *.glb", "--help.glb"]
    for name in names:
        Path(name).write_text("glTF")
    failed = run_action(paths="\r\n\r\n".join(names) + "\n")
    assert all(f"file={name}," in failed.stdout for name in names)
    assert "invalid value 'godot --quiet'" in run_action(target="godot --quiet").stderr


def test_no_script_has_an_expression_in_it():
    workflow = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())
    steps = ACTION["runs"]["steps"] + [step for job in workflow["jobs"].values() for step in job["steps"]]
    assert not any("${{" in step.get("run", "") for step in steps)
