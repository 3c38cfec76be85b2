"""A control rig before it is built: bones, constraints and drivers as data, in the armature's space."""

from dataclasses import dataclass, field
from typing import Any

from ..scene import space
from ..scene.space import Array
from .figure import Figure
from .layout import Layout

ROOT = "CTRL-root"
BODY, IK, FK, FINGERS, DETAIL, MECHANISM = "Body", "IK", "FK", "Fingers", "Detail", "Mechanism"


@dataclass(frozen=True)
class Look:
    """How a control is drawn."""

    shape: str
    collection: str
    centre: Array
    axes: Array
    size: tuple[float, float, float]
    """Half its extent along each of `axes`."""
    drawn_at: str | None = None
    """A bone that carries the shape in the control's place."""


@dataclass(frozen=True)
class NewBone:
    name: str
    parent: str | None
    head: Array
    axes: Array
    length: float
    look: Look | None
    freedom: str
    """What the user can change: "all", "move", "turn", or "euler" for a turn by Euler angles."""


@dataclass(frozen=True)
class Driver:
    bone: str
    channel: tuple[str, int] | str
    """A property of the pose bone with an index, or the name of a constraint for its influence."""
    expression: str
    variables: dict[str, tuple[str, ...]]
    """Each is ("switch", control), ("angle", bone, axis) or ("distance", bone, bone)."""


@dataclass
class Plan:
    figure: Figure
    bones: dict[str, NewBone] = field(default_factory=dict)
    followers: dict[int, str] = field(default_factory=dict)
    """For each joint that the rig drives, the hidden twin that it copies."""
    follower_parents: dict[int, str] = field(default_factory=dict)
    constraints: list[tuple[str, str, dict[str, Any]]] = field(default_factory=list)
    drivers: list[Driver] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)

    def add(
        self,
        name: str,
        parent: str | None,
        head: Array,
        axes: Array,
        length: float,
        look: Look | None = None,
        freedom: str = "all",
    ) -> str:
        """A control if it has a look, or else a hidden bone. Returns its full name."""
        name = f"{'CTRL' if look else 'MCH'}-{name}"
        self.bones[name] = NewBone(name, parent, head, axes, max(length, 1e-3 * self.figure.size), look, freedom)
        return name

    def add_twin(self, name: str, parent: str, of: str) -> str:
        """A hidden bone with another's place and axes."""
        return self.add(name, parent, self.bones[of].head, self.bones[of].axes, self.bones[of].length)

    def drive(self, joint: int, parent: str, control: str) -> str:
        """Makes a joint move with a bone. `control` is the one to pose when the joint's motion is given."""
        follower = self.followers[joint] = f"MCH-joint_{len(self.followers) + 1}"
        self.follower_parents[joint] = parent
        self.layout.followers[control] = follower
        return follower

    def holder(self, joint: int, otherwise: str) -> str:
        """The bone that moves as the joint's nearest driven ancestor does."""
        return next((self.followers[at] for at in self.figure.ancestors(joint) if at in self.followers), otherwise)

    def constrain(self, bone: str, kind: str, target: str, within: str | None = None, **settings: Any) -> None:
        spaces = {"owner_space": within, "target_space": within} if within else {}
        self.constraints.append((bone, kind, {"subtarget": target, **spaces, **settings}))

    def add_ring(self, name: str, parent: str, joint: int, end: Array, toward_z: Array, collection: str) -> str:
        """A control that turns about a joint, drawn around the flesh between there and `end`."""
        head = self.figure.heads[joint]
        axes, length = space.axes(self.figure.aim(head, end), toward_z), space.length(end - head)
        radius = min(self.figure.radius(joint, end), 0.12 * self.figure.size)
        look = Look("ring", collection, (head + end) / 2, axes, (radius, radius, radius))
        return self.add(name, parent, head, axes, length, look)

    def add_chain(
        self, name: str, parent: str, joints: list[int], toward_z: Array, collection: str, last_end: Array | None = None
    ) -> list[str]:
        """A control for each joint, below a hidden bone with the same axes that other controls can bend.

        `name` has `{}` for the number. Returns the controls.
        """
        controls = []
        joints = [joint for joint in joints if joint not in self.followers]
        ends = [*(self.figure.heads[joint] for joint in joints[1:]), last_end]
        for number, (joint, end) in enumerate(zip(joints, ends, strict=False), 1):
            bend = f"MCH-{name.format(f'{number}_bend')}"
            reach = self.figure.tails[joint] if end is None else end
            controls.append(self.add_ring(name.format(number), bend, joint, reach, toward_z, collection))
            self.add_twin(name.format(f"{number}_bend"), parent, controls[-1])
            parent = self.drive(joint, controls[-1], controls[-1])
        return controls

    def spread(self, master: str, controls: list[str], share: float) -> None:
        """Each control of a chain is bent by a share of the master's rotation, about the master's axes."""
        for control in controls:
            self.constrain(
                self.bend_of(control),
                "COPY_ROTATION",
                master,
                "LOCAL",
                target_space="LOCAL_OWNER_ORIENT",
                influence=share,
            )

    def show_while(self, control: str, condition: str, switch: str) -> None:
        """A control that has no effect shrinks out of the way. Unlike hiding, that is the same in every Blender."""
        look = self.bones[control].look
        for axis, size in enumerate(look.size if look else ()):
            channel = ("custom_shape_scale_xyz", axis)
            self.drivers.append(Driver(control, channel, f"{size:.6g} * ({condition})", {"ik": ("switch", switch)}))

    def bend_of(self, control: str) -> str:
        return str(self.bones[control].parent)
