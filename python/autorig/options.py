"""The keywords of each call, for type checkers and editors. `python/test --write-options` makes this from the flags."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from .model import Model

Path: TypeAlias = str | PathLike[str]
Source: TypeAlias = Path | Model
Table: TypeAlias = Mapping[str, Any]


class Open(TypedDict, total=False):
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    scale: float | None
    """Metres in one unit of an OBJ, STL or PLY file, such as 0.001 for millimetres [default: 1]"""
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    """The axis that points up in an OBJ, STL or PLY file [default: y]"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Rig(TypedDict, total=False):
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    config: Path | None
    """Read this config"""
    body: Literal["auto", "humanoid", "quadruped", "bird", "fish", "snake", "other"] | None
    """The kind of skeleton [default: auto]"""
    forward: Literal["x", "y", "z", "-x", "-y", "-z"] | None
    """The axis that the character faces [default: as the mesh and the markers tell]"""
    fingers: int | None
    """How many fingers each hand gets, with the thumb: 0 to 5 [default: those that are apart]"""
    template: Path | Model | None
    """Fit this file's skeleton, with its names, hierarchy and axes"""
    markers: Path | Table | None
    """Pin the joints that this TOML file places, and fit the rest around them"""
    names: Literal["humanoid", "mixamo", "unreal", "rigify"] | None
    """Whose names, joints and axes the skeleton has [default: humanoid]"""
    stance: Literal["t", "a"] | None
    """Take a humanoid's mesh to a T-pose or an A-pose, and bind it there [default: the pose that it has]"""
    free_limbs: bool | None
    """Cut limbs free where they are fused to the body, as --stance does too"""
    root: bool | None
    """Add a root joint on the floor"""
    height: float | None
    """Scale the character to this height"""
    target: Literal["three", "godot", "bevy", "unity", "unreal", "vrm"] | None
    """Take the names, root, stance and limits that suit this engine, where no other setting gives them"""
    upright: bool | None
    """Stand the character on the origin, with Y up, facing +Z"""
    replace: bool | None
    """Remove a skeleton that the file has, with its animations"""
    animate: bool | None
    """Also add all the motions that `autorig animate` has for the body"""
    chains: bool | None
    """Give long hair, skirts, capes, tails and long ears joints and springs [default: for a new .vrm]"""
    no_chains: bool | None
    """Add no such joints"""
    write_markers: Path | None
    """Save the main joints as TOML, to correct and give to --markers"""
    method: Literal["heat", "envelope", "rigid", "empty"] | None
    """How to compute the weights [default: heat]"""
    keep_joints: bool | None
    """Let only the joints that have weight deform, as when repairing a rig"""
    max_influences: int | None
    """The most joints that one vertex follows, from 1 to 8 [default: 4]"""
    weight_format: Literal["f32", "u16", "u8"] | None
    """How weights are stored [default: as the mesh had them, or f32]"""
    mesh: str | Sequence[str] | None
    """Bind only these meshes, by node or mesh name"""
    exclude_mesh: str | Sequence[str] | None
    """Leave these meshes as they are"""
    joint: str | Sequence[str] | None
    """Let only these joints deform"""
    exclude_joint: str | Sequence[str] | None
    """Give these joints no weight"""
    deform_joint: str | Sequence[str] | None
    """Let these joints deform, whatever role they seem to have"""
    rigid_mesh: str | Table | Sequence[str] | None
    """Keep each island of these meshes rigid, or the whole of them on JOINT"""
    soft_mesh: str | Sequence[str] | None
    """Let these meshes bend, however small or hard their pieces look"""
    separate_mesh: str | Sequence[str] | None
    """Bind each of these meshes on its own: levels of detail, other outfits, collision shapes"""
    falloff: float | str | None
    """How narrow the blend between joints is: soft, medium, tight, or from 0 (softest) to 1 [default: medium]"""
    avatar_name: str | None
    """The name that applications show [default: the input's]"""
    author: str | Sequence[str] | None
    """Who made it; may be repeated [default: unknown]"""
    licence: str | None
    """The web address of terms that apply besides VRM's own licence"""
    allow: (
        Literal[
            "nothing",
            "licensed-users",
            "everyone",
            "personal-profit",
            "corporate",
            "violence",
            "sexual",
            "political",
            "antisocial",
            "no-credit",
            "redistribution",
            "modification",
            "modified-redistribution",
        ]
        | Sequence[
            Literal[
                "nothing",
                "licensed-users",
                "everyone",
                "personal-profit",
                "corporate",
                "violence",
                "sexual",
                "political",
                "antisocial",
                "no-credit",
                "redistribution",
                "modification",
                "modified-redistribution",
            ]
        ]
        | None
    )
    """All that others may do with it [default: nothing]"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Bind(TypedDict, total=False):
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    config: Path | None
    """Read this config"""
    method: Literal["heat", "envelope", "rigid", "empty"] | None
    """How to compute the weights [default: heat]"""
    skeleton: Path | Model | None
    """Take the skeleton and its animations from this glTF file"""
    keep_weights: bool | None
    """Bind only the meshes that have no weights"""
    keep_joints: bool | None
    """Let only the joints that have weight deform, as when repairing a rig"""
    lock: str | Sequence[str] | None
    """Keep these joints' weights, and solve the others into what is left"""
    max_influences: int | None
    """The most joints that one vertex follows, from 1 to 8 [default: 4]"""
    weight_format: Literal["f32", "u16", "u8"] | None
    """How weights are stored [default: as the mesh had them, or f32]"""
    mesh: str | Sequence[str] | None
    """Bind only these meshes, by node or mesh name"""
    exclude_mesh: str | Sequence[str] | None
    """Leave these meshes as they are"""
    joint: str | Sequence[str] | None
    """Let only these joints deform"""
    exclude_joint: str | Sequence[str] | None
    """Give these joints no weight"""
    deform_joint: str | Sequence[str] | None
    """Let these joints deform, whatever role they seem to have"""
    rigid_mesh: str | Table | Sequence[str] | None
    """Keep each island of these meshes rigid, or the whole of them on JOINT"""
    soft_mesh: str | Sequence[str] | None
    """Let these meshes bend, however small or hard their pieces look"""
    separate_mesh: str | Sequence[str] | None
    """Bind each of these meshes on its own: levels of detail, other outfits, collision shapes"""
    falloff: float | str | None
    """How narrow the blend between joints is: soft, medium, tight, or from 0 (softest) to 1 [default: medium]"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Animate(TypedDict, total=False):
    motion: str | Sequence[str] | None
    """Add only these: idle, walk, trot, run, jump, turn-left, turn-right, crouch-walk, wave, fly, glide, slither or
    swim [default: all that the body can do]"""
    speed: float | None
    """The speed of the first motion that travels; the others change alike [default: as suits the body's size]"""
    style: Path | Table | None
    """Take stride, bounce, lean, arm swing and so on from this TOML file"""
    in_place: bool | None
    """Leave out the travel over the ground"""
    root_motion: bool | None
    """Give the travel and the heading to the root joint"""
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    config: Path | None
    """Read this config"""
    range: Sequence[float] | None
    """Keep only what lies between these seconds"""
    cycle: bool | None
    """Keep the part that repeats best, and close it into a loop"""
    mirror: bool | None
    """Swap left and right, and add -mirrored to the name"""
    rate: float | None
    """Play it this many times as fast"""
    clear_arms: bool | None
    """Turn a humanoid's arms out of its body [default in animate]"""
    no_clear_arms: bool | None
    """Leave the arms as they come [default in retarget]"""
    bake_springs: bool | None
    """Key the swing of hair, clothes and tails that have springs [default unless the output is a VRM]"""
    no_bake_springs: bool | None
    """Leave springs to the player"""
    replace: bool | None
    """Take the place of an animation of the same name"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Retarget(TypedDict, total=False):
    animation: str | Sequence[str] | None
    """Take only these animations [default: all]"""
    map: Path | Table | None
    """Match joints as this TOML file says, and the others by anatomy"""
    write_map: Path | None
    """Save the match with the first source as TOML, for editing"""
    in_place: bool | None
    """Take out the travel over the ground"""
    root_motion: bool | None
    """Move the travel and the heading to the root joint"""
    fps: float | None
    """Frames a second before keys are reduced [default: the source's, brought to between 30 and 120]"""
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    config: Path | None
    """Read this config"""
    range: Sequence[float] | None
    """Keep only what lies between these seconds"""
    cycle: bool | None
    """Keep the part that repeats best, and close it into a loop"""
    mirror: bool | None
    """Swap left and right, and add -mirrored to the name"""
    rate: float | None
    """Play it this many times as fast"""
    clear_arms: bool | None
    """Turn a humanoid's arms out of its body [default in animate]"""
    no_clear_arms: bool | None
    """Leave the arms as they come [default in retarget]"""
    bake_springs: bool | None
    """Key the swing of hair, clothes and tails that have springs [default unless the output is a VRM]"""
    no_bake_springs: bool | None
    """Leave springs to the player"""
    replace: bool | None
    """Take the place of an animation of the same name"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Correct(TypedDict, total=False):
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    config: Path | None
    """Read this config"""
    joint: str | Sequence[str] | None
    """Treat only these joints [default: those that need help]"""
    twist: int | None
    """How many sub-joints share a bone's twist [default: 3, on the bones that gain by them]"""
    bendy: str | Table | Sequence[str] | None
    """Split these bones into N sub-joints that follow a smooth curve"""
    shapes: int | None
    """The most corrective shapes to add [default: up to 48, as the file's size allows]"""
    sculpt: Path | Model | Sequence[Path | Model] | None
    """A fixed-up copy of what `autorig pose` wrote, to become a corrective for that pose"""
    rotate: str | Table | Sequence[str] | None
    """The pose of a sculpt that has lost its joints, as `autorig pose` takes it"""
    animation: str | None
    """The animation that such a sculpt was posed with"""
    time: float | None
    """The time in that animation"""
    target: Literal["three", "godot", "bevy", "unity", "unreal", "vrm"] | None
    """Keep within this engine's limits"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Transfer(TypedDict, total=False):
    mesh: str | Sequence[str] | None
    """Give weights only to these meshes"""
    exclude_mesh: str | Sequence[str] | None
    """Leave these meshes as they are"""
    from_mesh: str | Sequence[str] | None
    """Copy only from these meshes of the source"""
    rigid_mesh: str | Table | Sequence[str] | None
    """Keep each island of these meshes rigid, or the whole of them on JOINT"""
    lock: str | Sequence[str] | None
    """Keep these joints' weights as they are"""
    max_distance: float | None
    """The farthest that a match may be, in percent of the source's diagonal"""
    max_angle: float | None
    """The most that a match's normal may differ"""
    max_influences: int | None
    """The most joints that one vertex follows [default: 4, or 8 if the source has more than 4]"""
    weight_format: Literal["f32", "u16", "u8"] | None
    """How weights are stored [default: as the mesh had them, or f32]"""
    morphs: bool | None
    """Also copy the source's morph targets (blend shapes), with their names; it then needs no skin"""
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Check(TypedDict, total=False):
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    config: Path | None
    """Read this config"""
    target: Literal["three", "godot", "bevy", "unity", "unreal", "vrm"] | None
    """Apply this engine's limits"""
    select: str | Sequence[str] | None
    """Run only these rules; `autorig explain` lists them"""
    ignore: str | Sequence[str] | None
    """Do not run these rules"""
    fail_on: Literal["error", "warning", "never"] | None
    """Exit 1 on findings of this severity or above [default: error]"""
    waive: str | Table | Sequence[str] | None
    """Leave these joints out of a rule, such as dead-joint=*Pinky*"""
    baseline: Path | None
    """Accept the findings in this file, and fail only on new or larger ones"""
    max_influences: int | None
    """The most joints for one vertex"""
    max_joints: int | None
    """The most joints in one skin"""
    max_vertices: int | None
    """The most vertices in one file"""
    max_triangles: int | None
    """The most triangles in one file"""
    max_morph_targets: int | None
    """The most morph targets on one mesh"""
    require_skin: bool | None
    """Fail a file that has no skinned mesh"""
    require_joint: str | Sequence[str] | None
    """Fail a file in which no joint matches this"""
    same_skeleton: Path | Model | None
    """Fail a file whose joints differ from this one's in their names or parents"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""


class Save(TypedDict, total=False):
    preview: bool | None
    """Also draw a preview sheet beside each output, as NAME.preview.png"""
    allow_root: Path | None
    """Also read side files from below this folder; by default they must be below the asset's own"""
    decompress: bool | None
    """Store Draco, meshopt and quantized geometry plainly, as Godot and Bevy need it"""
    config: Path | None
    """Read this config"""
    chains: bool | None
    """Give long hair, skirts, capes, tails and long ears joints and springs [default: for a new .vrm]"""
    no_chains: bool | None
    """Add no such joints"""
    markers: Path | Table | None
    """Add, move and remove chains by the [chains] table of this TOML file"""
    avatar_name: str | None
    """The name that applications show [default: the input's]"""
    author: str | Sequence[str] | None
    """Who made it; may be repeated [default: unknown]"""
    licence: str | None
    """The web address of terms that apply besides VRM's own licence"""
    allow: (
        Literal[
            "nothing",
            "licensed-users",
            "everyone",
            "personal-profit",
            "corporate",
            "violence",
            "sexual",
            "political",
            "antisocial",
            "no-credit",
            "redistribution",
            "modification",
            "modified-redistribution",
        ]
        | Sequence[
            Literal[
                "nothing",
                "licensed-users",
                "everyone",
                "personal-profit",
                "corporate",
                "violence",
                "sexual",
                "political",
                "antisocial",
                "no-credit",
                "redistribution",
                "modification",
                "modified-redistribution",
            ]
        ]
        | None
    )
    """All that others may do with it [default: nothing]"""
    height: float | None
    """Scale the avatar to this height [default: its own, if a person can be that tall]"""
    threads: int | None
    """Threads to use; the result is the same for any number [default: one for each core]"""
