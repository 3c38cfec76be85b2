"""The wheel's `autorig` is the program."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import autorig
from conftest import BARE, MANNEQUIN, PROGRAM, command


def test_exit_codes():
    assert command("--version", text=True).stdout == f"autorig {autorig.__version__}\n"
    runs = [["check", MANNEQUIN], ["check", BARE, "--require-skin"], ["check", "--nonsense"]]
    assert [command(*arguments).returncode for arguments in runs] == [0, 1, 2]


def test_models_go_through_pipes():
    piped = command("bind", "-", "-o", "-", input=MANNEQUIN.read_bytes())
    command("bind", MANNEQUIN, "-o", "out.glb")
    assert piped.stdout == Path("out.glb").read_bytes()


def test_a_reader_that_has_gone_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM, "inspect", MANNEQUIN], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_name_need_not_be_unicode():
    shutil.copy(MANNEQUIN, b"h\xe9ro.glb")
    assert command("bind", b"h\xe9ro.glb", "-o", b"\xff.glb").returncode == 0
    assert autorig.open(b"\xff.glb").bind().meshes


def test_ctrl_c_ends_it_at_once():
    os.mkfifo("pipe.glb")
    running = subprocess.Popen(
        [PROGRAM, "bind", "pipe.glb", "-o", "out.glb"],
        stderr=subprocess.PIPE,
        # A shell has its background jobs ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    # This waits until the command reads.
    with open("pipe.glb", "wb"):
        running.send_signal(signal.SIGINT)
        assert running.communicate(timeout=60)[1] == b"" and running.returncode == -signal.SIGINT


def test_it_starts_without_numpy():
    subprocess.run(
        [sys.executable, "-c", "import sys, autorig.__main__; assert 'numpy' not in sys.modules"], check=True
    )
