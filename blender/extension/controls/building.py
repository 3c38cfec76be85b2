"""Turns a plan into bones, constraints, drivers and bone collections."""

from typing import Any

from bpy.types import Object
from mathutils import Matrix

from ..scene import bones, objects
from . import layout, shapes
from .plan import BODY, DETAIL, FINGERS, FK, IK, MECHANISM, ROOT, Driver, Look, NewBone, Plan

OTHER, DEFORM = "Other", "Deform"
HIDDEN = (DETAIL, DEFORM, MECHANISM)
# Blue on the left, red on the right and yellow in the middle.
PALETTES = {".L": "THEME04", ".R": "THEME01"}
MIDDLE_PALETTE = "THEME09"


def build(armature: Object, plan: Plan) -> None:
    own = armature.data.bones.keys()
    _add_bones(armature, plan)
    posed = armature.pose.bones
    for bone in plan.bones.values():
        if bone.look:
            _draw(armature, bone, bone.look)
            _restrict(posed[bone.name], bone.freedom)
    for limb in plan.layout.limbs:
        control = posed[limb.target]
        control[layout.SWITCH] = 1.0
        control.id_properties_ui(layout.SWITCH).update(
            min=0.0, max=1.0, default=1.0, description="0 follows the FK controls, and 1 the IK controls"
        )
        control.property_overridable_library_set(f'["{layout.SWITCH}"]', True)
    for name, kind, settings in plan.constraints:
        _constrain(armature, name, kind, settings)
    for driver in plan.drivers:
        _drive(armature, driver)
    _link(armature, plan, own)
    _mute_own_ik(armature, plan, own)
    _collect(armature, plan, own)
    layout.write(armature, plan.layout)


def _add_bones(armature: Object, plan: Plan) -> None:
    with objects.editing_bones(armature) as edit_bones:
        parents = {name: bone.parent for name, bone in plan.bones.items()}
        for bone in plan.bones.values():
            new = edit_bones.new(bone.name)
            new.head, new.tail = bone.head, bone.head + bone.axes[:, 1] * bone.length
            new.align_roll(bone.axes[:, 2])
        for joint, name in plan.followers.items():
            new, original = edit_bones.new(name), edit_bones[plan.figure.names[joint]]
            new.head, new.tail, new.roll = original.head, original.tail, original.roll
            parents[name] = plan.follower_parents[joint]
        for name, parent in parents.items():
            new = edit_bones[name]
            new.parent = edit_bones[parent] if parent else None
            new.use_deform = False
            new[bones.CONTROL] = True


def _draw(armature: Object, bone: NewBone, look: Look) -> None:
    posed = armature.pose.bones[bone.name]
    posed.custom_shape = shapes.shape(look.shape)
    posed.custom_shape_transform = armature.pose.bones[look.drawn_at] if look.drawn_at else None
    posed.use_custom_shape_bone_size = False
    posed.custom_shape_translation = bone.axes.T @ (look.centre - bone.head)
    posed.custom_shape_rotation_euler = Matrix(bone.axes.T @ look.axes).to_euler()
    posed.custom_shape_scale_xyz = look.size
    posed.custom_shape_wire_width = 2 if look.collection in (BODY, IK) else 1
    posed.bone.color.palette = PALETTES.get(bone.name[-2:], MIDDLE_PALETTE)


def _restrict(posed: Any, freedom: str) -> None:
    if freedom != "all":
        posed.lock_scale = [True] * 3
        posed.lock_location = [freedom != "move"] * 3
        posed.lock_rotation = [freedom == "move"] * 3
    if freedom == "euler":
        posed.rotation_mode = "XYZ"


def _constrain(armature: Object, name: str, kind: str, settings: dict[str, Any]) -> None:
    constraint = armature.pose.bones[name].constraints.new(kind)
    constraint.target = armature
    if kind == "IK":
        constraint.pole_target = armature
    for key, value in settings.items():
        setattr(constraint, key, value)


def _drive(armature: Object, planned: Driver) -> None:
    posed = armature.pose.bones[planned.bone]
    if isinstance(planned.channel, str):
        curve = posed.constraints[planned.channel].driver_add("influence")
    else:
        if planned.channel[0] == "rotation_euler":
            posed.rotation_mode = "XYZ"
        curve = posed.driver_add(*planned.channel)
    # Blender's default curve would round values near its keys.
    curve.keyframe_points.clear()
    for name, (kind, bone, *more) in planned.variables.items():
        variable = curve.driver.variables.new()
        variable.name = name
        variable.type = {"switch": "SINGLE_PROP", "angle": "TRANSFORMS", "distance": "LOC_DIFF"}[kind]
        for target in variable.targets:
            target.id = armature
        first = variable.targets[0]
        if kind == "switch":
            first.data_path = f'{armature.pose.bones[bone].path_from_id()}["{layout.SWITCH}"]'
        elif kind == "angle":
            first.bone_target, first.transform_type, first.transform_space = bone, f"ROT_{more[0]}", "LOCAL_SPACE"
        else:
            first.bone_target, variable.targets[1].bone_target = bone, more[0]
    curve.driver.expression = planned.expression


def _link(armature: Object, plan: Plan, own: list[str]) -> None:
    """Driven bones copy their followers. Any other top bone keeps its own pose, and is carried by the root."""
    followers = {plan.figure.names[joint]: follower for joint, follower in plan.followers.items()}
    for name in own:
        if name in followers:
            spaces = {"owner_space": "POSE", "target_space": "POSE"}
            _constrain(
                armature, name, "COPY_TRANSFORMS", {"name": layout.CONSTRAINT, "subtarget": followers[name], **spaces}
            )
        elif not armature.data.bones[name].parent:
            carried = armature.pose.bones[name].constraints.new("ARMATURE")
            carried.name = layout.CONSTRAINT
            target = carried.targets.new()
            target.target, target.subtarget = armature, ROOT


def _mute_own_ik(armature: Object, plan: Plan, own: list[str]) -> None:
    """The control rig's constraint comes last on a bone, but Blender solves IK after all constraints."""
    driven = {plan.figure.names[joint] for joint in plan.followers}
    for bone in map(armature.pose.bones.get, own):
        for constraint in bone.constraints:
            if constraint.type in ("IK", "SPLINE_IK") and constraint.enabled:
                chain = [bone, *bone.parent_recursive][not getattr(constraint, "use_tail", True) :]
                if any(each.name in driven for each in chain[: constraint.chain_count or None]):
                    constraint.enabled = False
                    plan.layout.muted.append([bone.name, constraint.name])


def _collect(armature: Object, plan: Plan, own: list[str]) -> None:
    """Bones that can still be posed directly, such as a jaw, stay visible. The rest of the user's are hidden."""
    data, figure = armature.data, plan.figure
    overruled = {figure.names[at] for joint in plan.followers for at in (joint, *figure.ancestors(joint))}
    overruled |= {figure.names[joint] for limb in figure.body.limbs for joint in limb.twists}
    members = {name: bone.look.collection if bone.look else MECHANISM for name, bone in plan.bones.items()}
    members |= dict.fromkeys(plan.followers.values(), MECHANISM)
    for name in own:
        collections = data.bones[name].collections
        is_visible = not collections or any(each.is_visible_effectively for each in collections)
        members[name] = OTHER if is_visible and name not in overruled else DEFORM

    for collection in data.collections:
        if collection.is_visible:
            collection.is_visible = False
            plan.layout.hidden_collections.append(collection.name)
    for title in (BODY, IK, FK, FINGERS, OTHER, *HIDDEN):
        if title in members.values():
            collection = data.collections.new(title)
            collection.is_visible = title not in HIDDEN
            plan.layout.collections.append(collection.name)
            for name in (name for name, member in members.items() if member == title):
                collection.assign(data.bones[name])
