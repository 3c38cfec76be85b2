"""Writes autorig/options.py from the flags of the installed wheel. `python/test --write-options` runs it."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from autorig import _native

COMMANDS = ["open", "rig", "bind", "animate", "retarget", "correct", "transfer", "check", "save"]
TYPES = {
    "switch": "bool",
    "integer": "int",
    "number": "float",
    "numbers": "Sequence[float]",
    "text": "str",
    "path": "Path",
    "model": "Model",
    "table": "Table",
}
WIDTH = 120
HEADER = '''\
"""The keywords of each call, for type checkers and editors. `python/test --write-options` makes this from the flags."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from .model import Model

Path: TypeAlias = str | PathLike[str]
Source: TypeAlias = Path | Model
Table: TypeAlias = Mapping[str, Any]
'''


def field(keyword: dict[str, Any]) -> str:
    kinds = [TYPES[kind] for kind in keyword["kinds"]]
    if keyword["choices"]:
        kinds = [f"Literal[{', '.join(map(json.dumps, keyword['choices']))}]"]
    if keyword["repeats"]:
        kinds.append(f"Sequence[{' | '.join(kind for kind in kinds if kind != 'Table')}]")
    # The module looks for no config by itself.
    help_text = "Read this config" if keyword["name"] == "config" else keyword["help"]
    described = '"""' + help_text.replace("\\", "\\\\").replace('"', "'") + '"""'
    wrapped = textwrap.fill(described, WIDTH, initial_indent="    ", subsequent_indent="    ")
    return f"    {keyword['name']}: {' | '.join(kinds)} | None\n{wrapped}\n"


def text() -> str:
    classes = []
    for command in COMMANDS:
        # `from` is the call's first argument.
        fields = [field(keyword) for keyword in json.loads(_native.keywords(command)) if keyword["name"] != "from"]
        classes.append(f"\n\nclass {command.title()}(TypedDict, total=False):\n{''.join(fields)}")
    formatter = [sys.executable, "-m", "ruff", "format", "--no-cache", f"--line-length={WIDTH}", "-"]
    return subprocess.check_output(formatter, input=HEADER + "".join(classes), encoding="utf-8")


if __name__ == "__main__":
    (Path(__file__).parent / "autorig" / "options.py").write_text(text(), encoding="utf-8", newline="\n")
