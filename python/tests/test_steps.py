"""Each step does what its command does."""

import faulthandler
import json
import multiprocessing
import os
import re
import runpy
import shutil
import signal
import threading
import warnings
from pathlib import Path

import autorig
import autorig.options
import numpy as np
import pytest
from conftest import BARE, MANNEQUIN, ROOT, WALK, command

pytestmark = pytest.mark.filterwarnings("ignore::autorig.ModelWarning")


@pytest.mark.parametrize(
    ("step", "source", "given", "options", "flags"),
    [
        ("rig", BARE, [], {"names": "unreal", "root": True, "height": 2}, "--names unreal --root --height 2"),
        ("bind", MANNEQUIN, [], {"max_influences": np.int8(2), "falloff": 0.8}, "--max-influences 2 --falloff 0.8"),
        ("bind", MANNEQUIN, [], {"rigid_mesh": {"Tunic": "head"}, "threads": 1}, "--rigid-mesh Tunic=head"),
        ("animate", MANNEQUIN, [], {"motion": ("run", "idle"), "in_place": False}, "--motion run,idle"),
        ("retarget", MANNEQUIN, [WALK], {"in_place": True, "fps": None}, "--in-place"),
        ("animate", MANNEQUIN, [], {"motion": "run", "clear_arms": False}, "--motion run --no-clear-arms"),
        ("retarget", MANNEQUIN, [WALK], {"range": (0.1, 0.75), "mirror": True}, "--range 0.1,0.75 --mirror"),
        ("correct", "rigged.glb", [], {"twist": 2, "shapes": 0}, "--twist 2 --shapes 0"),
        ("transfer", BARE, ["rigged.glb"], {"max_distance": 10}, "--max-distance 10"),
    ],
)
def test_a_step_gives_the_commands_file_and_report(rigged, step, source, given, options, flags):
    rigged.save("rigged.glb")
    model = autorig.open(source)
    report = getattr(model, step)(*given, **options)
    model.save("module.glb")
    sources = [f"--from={path}" for path in given]
    printed = json.loads(command(step, source, *sources, *flags.split(), "-o", "shell.glb", "--format=json").stdout)
    printed.pop("output", None)
    assert report == printed
    assert Path("module.glb").read_bytes() == Path("shell.glb").read_bytes()


@pytest.mark.parametrize("extension", ["glb", "gltf", "fbx", "GLB"])
def test_a_saved_model_opens_alike(rigged, extension):
    rigged.animate(motion="walk")
    rigged.save(Path(f"-hero.{extension}"))
    again = autorig.open(f"-hero.{extension}".encode())
    order = [again.joint_names.index(name) for name in rigged.joint_names]
    assert np.allclose(again.sample("walk", [0.3])[0, order, :3, 3], rigged.sample(0, [0.3])[0, :, :3, 3], atol=2e-3)


def gltf_of(path):
    data = Path(path).read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def test_an_avatar_has_chains_unless_they_are_turned_off():
    model = autorig.open(ROOT / "fixtures/dancer.glb")
    model.rig()
    joints = model.joint_names
    assert model.save("swinging.vrm", author=["A", "B"], license="https://example.com/terms").chains
    model.save("stiff.vrm", chains=False)
    swinging, stiff = (gltf_of(name)["extensions"] for name in ["swinging.vrm", "stiff.vrm"])
    assert swinging["VRMC_vrm"]["meta"]["authors"] == ["A", "B"] and swinging["VRMC_springBone"]["springs"]
    assert "VRMC_vrm" in stiff and "VRMC_springBone" not in stiff and model.joint_names == joints

    model.rig(replace=True, chains=True)
    assert len(model.joint_names) > len(joints)
    model.animate(motion="wave")
    model.save("wave.vrma")
    assert "VRMC_vrm_animation" in gltf_of("wave.vrma")["extensions"]


def test_a_model_stands_for_its_file(bare):
    by_path = bare.copy()
    by_path.rig(template=MANNEQUIN)
    bare.rig(template=autorig.open(MANNEQUIN))
    assert "head" in bare.joint_names and np.array_equal(bare.weights, by_path.weights)


def test_a_path_means_the_file_even_if_the_model_came_from_it():
    model = autorig.open(MANNEQUIN)
    before = model.joint_names
    model.rig(replace=True)
    model.rig(replace=True, template=MANNEQUIN)
    assert set(model.joint_names) == set(before)


def test_markers_and_maps_are_dicts(bare):
    bare.rig(markers={"LeftHand": np.array([0.66, 1.41, 0.01]), "LeftLowerArm": [0.43, 1.4, 0]})
    assert np.allclose(bare.joint_positions[bare.joint_names.index("LeftHand")], [0.66, 1.41, 0.01])
    assert "Head" in bare.retarget(WALK, map={"Head": ""}).sources[0].unmatched_target


def test_a_config_is_read_only_when_named(rigged):
    Path("autorig.toml").write_text("[bind]\nmax-influences = 1\n")
    rigged.bind()
    assert rigged.sparse_weights.values.shape[1] == 4
    rigged.bind(config="autorig.toml")
    assert rigged.sparse_weights.values.shape[1] == 1


def test_check_agrees_with_the_command():
    report = autorig.open(MANNEQUIN).check(max_triangles=10, same_skeleton=autorig.open(MANNEQUIN))
    printed = json.loads(command("check", MANNEQUIN, "--max-triangles=10", "--format=json").stdout)["files"][0]
    assert report.failed and not autorig.open(MANNEQUIN).check(max_triangles=10, fail_on="never").failed
    assert [{key: own[key] for key in own if key != "vertices"} for own in report.findings] == printed["findings"]


def test_an_error_is_the_commands_and_changes_nothing():
    model = autorig.open(MANNEQUIN)
    model.save("before.glb")
    with pytest.raises(autorig.Error) as raised:
        model.rig(replace=True, exclude_joint="haed")
    printed = command("rig", MANNEQUIN, "--replace", "--exclude-joint=haed", "-o", "out.glb", text=True).stderr
    assert f"error: {raised.value}\n" == printed
    model.save("after.glb")
    assert Path("before.glb").read_bytes() == Path("after.glb").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stanse": "t"}, "did you mean `stance`"),
        ({"output": "x.glb"}, "unknown option `output`"),
        ({"body": "horse"}, "possible values: auto, humanoid"),
        ({"body": ["bird", "fish"]}, "body: it cannot take a list"),
        ({"body": object()}, "body: it cannot take a object"),
        ({"max_influences": 10**400}, "--max-influences"),
        ({"max_influences": 2.5}, "--max-influences"),
        ({"height": float("nan")}, "--height"),
        ({"root": "yes"}, "--root"),
        ({"threads": 0}, "--threads"),
        ({"mesh": "--help"}, "'--help' matches no mesh"),
        ({"template": "gone\0.glb"}, "cannot read the file"),
        ({"markers": {"LeftHand": (1, 2)}}, "^markers: 'LeftHand' has 2 numbers"),
        ({"markers": {"LeftHand": (1, 2, float("nan"))}}, "LeftHand"),
        ({"markers": {"Left'\"\nHand": (0, 1, 0)}}, "Left'\"\nHand"),
    ],
)
def test_a_bad_option_is_named(bare, options, message):
    with pytest.raises(autorig.Error, match=message):
        bare.rig(**options)


def test_files_that_cannot_be_read_or_written_are_named(bare):
    Path("cut.glb").write_bytes(BARE.read_bytes()[:999])
    for path in ["gone.glb", "cut.glb", ".", "-", 3]:
        with pytest.raises(autorig.Error, match=re.escape(str(path))):
            autorig.open(path)
    for path in ["cut.glb/hero.glb", "hero.txt", "-", None]:
        with pytest.raises(autorig.Error, match=str(path)):
            bare.save(path)
    assert [path.name for path in Path().iterdir()] == ["cut.glb"]


def test_only_a_gltf_is_replaced_by_its_own_new_version(bare):
    bare.save("hero.fbx")
    with pytest.raises(autorig.Error, match="would replace a file that it is made from"):
        autorig.open("hero.fbx").save("hero.fbx")
    model = autorig.open(shutil.copy(BARE, "hero.glb"))
    for _ in range(2):
        model.rig(replace=True)
        model.save("hero.glb")
    assert autorig.open("hero.glb").joint_names == model.joint_names


def test_warnings_are_issued_and_nothing_is_printed(rigged, capfd):
    rigged.retarget(WALK)
    with warnings.catch_warnings(), pytest.raises(autorig.ModelWarning, match="'walk' already"):
        warnings.simplefilter("error")
        rigged.retarget(WALK)
    assert len(rigged.clips) == 1
    with pytest.warns(autorig.ModelWarning) as issued:
        assert "'walk' already" in rigged.retarget(WALK).warnings[0]
    assert issued[0].filename == __file__
    assert capfd.readouterr() == ("", "")


def test_the_gil_is_released():
    """Opening a pipe waits for its writer, which can only run if the GIL is free."""

    os.mkfifo("pipe.glb")
    faulthandler.dump_traceback_later(120, exit=True)
    writer = threading.Timer(0.1, Path("pipe.glb").write_bytes, [BARE.read_bytes()])
    writer.start()
    try:
        assert len(autorig.open("pipe.glb").vertices) > 0
    finally:
        faulthandler.cancel_dump_traceback_later()


def test_ctrl_c_drops_a_steps_result(bare):
    def interrupt_then_write():
        with open("pipe.glb", "wb") as pipe:
            signal.raise_signal(signal.SIGINT)
            pipe.write(MANNEQUIN.read_bytes())

    os.mkfifo("pipe.glb")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_then_write, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            bare.bind(skeleton="pipe.glb")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert bare.joint_names == []


def bound_weights(path):
    model = autorig.open(path)
    model.bind()
    return model.weights


def test_a_forked_child_works_after_its_parent_did():
    expected = bound_weights(MANNEQUIN)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(bound_weights, [MANNEQUIN]).get(120), expected)
        with pytest.raises(autorig.Error, match="gone.glb: cannot read the file"):
            pool.apply_async(bound_weights, ["gone.glb"]).get(120)


def test_the_typed_keywords_are_the_flags():
    written = runpy.run_path(ROOT / "python" / "write_options.py")["text"]()
    assert (ROOT / "python/autorig/options.py").read_text() == written, "run `python/test --write-options`"


@pytest.mark.parametrize("step", ["rig", "bind", "animate", "retarget", "correct", "transfer", "check", "save"])
def test_every_flag_on_a_model_has_a_keyword(step):
    usage = command("convert" if step == "save" else step, "-h", text=True).stdout
    flags = {name.replace("-", "_") for name in re.findall(r"^  (?:-\w,|   ) --([\w-]+)", usage, re.MULTILINE)}
    of_the_shell = "help output format quiet verbose no_config write_baseline preview from scale up"
    of_folders = "out_dir out_format incremental dry_run formats shard max_memory"
    keywords = set(getattr(autorig.options, step.title()).__annotations__)
    assert flags - set(f"{of_the_shell} {of_folders}".split()) <= keywords <= flags


def test_the_examples_of_the_docs_run():
    Path("fixtures").symlink_to(ROOT / "fixtures")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
