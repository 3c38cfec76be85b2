"""Which bone of a control rig is what. It is kept on the armature, and names only the rig's own bones."""

from dataclasses import asdict, dataclass, field

from bpy.types import Object

from ..scene import records
from ..scene.messages import Refusal

RECORD = "autorig_controls"
# The name of the constraint by which a bone follows the control rig.
CONSTRAINT = "autorig"
# The custom property of a limb's IK control: 0 for FK, 1 for IK.
SWITCH = "ik"


@dataclass
class Limb:
    label: str
    fk: list[str]
    """The controls of the long bones, then that of the hand or foot if there is one."""
    solved: list[str]
    """The hidden bones that start as `fk` is posed, and that IK then bends."""
    long_bones: int
    target: str
    pole: str
    pole_side: int
    """1 if the pole is on the +Z side of the first bone, or else -1."""
    roll: str | None = None
    toes: list[str] = field(default_factory=list)
    """The controls that stay flat when the foot rolls."""


@dataclass
class Layout:
    followers: dict[str, str] = field(default_factory=dict)
    """For each control that stands for a deforming bone, the hidden bone that this one copies."""
    limbs: list[Limb] = field(default_factory=list)
    collections: list[str] = field(default_factory=list)
    hidden_collections: list[str] = field(default_factory=list)
    """The user's bone collections that were visible before."""
    muted: list[list[str]] = field(default_factory=list)
    """The user's IK constraints that were turned off, each as a bone's name and its own."""


def exists(armature: Object) -> bool:
    return RECORD in armature.data


def write(armature: Object, layout: Layout) -> None:
    records.write(armature, RECORD, asdict(layout))


def read(armature: Object, is_whole: bool = True) -> Layout:
    """With `is_whole`, it refuses a rig that has lost bones."""
    record = records.read(armature, RECORD)
    layout = Layout(**{**record, "limbs": [Limb(**limb) for limb in record["limbs"]]})
    in_limbs = (name for limb in layout.limbs for name in (*limb.solved, limb.target, limb.pole, limb.roll) if name)
    for name in (*layout.followers, *layout.followers.values(), *in_limbs) if is_whole else ():
        if name not in armature.data.bones:
            raise Refusal(f"The control rig has lost its bone '{name}'", "restore the name, or remove the rig")
    return layout


def driven(armature: Object) -> dict[str, str]:
    """For each bone of the control rig that one of the user's bones follows, that bone."""
    links = ((bone.name, bone.constraints.get(CONSTRAINT)) for bone in armature.pose.bones)
    return {link.subtarget: name for name, link in links if link and link.type == "COPY_TRANSFORMS"}
