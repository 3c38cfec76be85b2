"""What a step did: the fields of the command's `--format json`, as keys and as attributes."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


class Record(dict[str, Any]):
    """A JSON object whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"it has no '{name}', only {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Report(Record):
    """What a step did."""

    warnings: list[str]


class RigReport(Report):
    """What `Model.rig` fitted."""

    body: str
    confidence: float
    """From 0 to 1. Below a half there is a warning."""
    up: list[float]
    forward: list[float]
    joints: list[Record]
    """Each has a name, a parent, a position and a confidence."""
    doubtful: list[str]
    """The joints that are worth a look."""
    fused_limbs: list[str]


class AnimateReport(Report):
    """What `Model.animate` added."""

    body: str
    animations: list[Record]
    """Each has a name, a motion, seconds, a speed, and whether it loops."""


class Finding(Record):
    """All that one rule found in one mesh or skeleton."""

    rule: str
    severity: Literal["info", "warning", "error"]
    count: int
    mesh: str | None
    joints: list[str]
    position: list[float] | None
    message: str
    fix: str
    vertices: NDArray[np.int32]
    """The vertices at fault, counted within `mesh`. It is empty for a rule that is about joints or the file."""


class CheckReport(Report):
    """What `Model.check` found."""

    failed: bool
    """Whether the command would exit with 1."""
    findings: list[Finding]
    """The most severe first, down to those that are only information."""
