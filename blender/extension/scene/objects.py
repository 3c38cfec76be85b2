"""Which objects an operator works on, their modes, and how a mesh hangs from an armature."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object

from .messages import Refusal


def set_mode(mode: str) -> None:
    active = bpy.context.view_layer.objects.active
    if active and active.mode != mode:
        bpy.ops.object.mode_set(mode=mode)


def select_only(items: list[Object]) -> None:
    """The first becomes the active object."""
    for item in bpy.context.view_layer.objects:
        item.select_set(item in items)
    bpy.context.view_layer.objects.active = items[0]


def selected(kind: str) -> list[Object]:
    """The selected objects of a type, with the active one first."""
    objects = bpy.context.view_layer.objects
    return sorted((item for item in objects.selected if item.type == kind), key=lambda item: item != objects.active)


def armature_of(mesh: Object) -> Object | None:
    return next((each.object for each in mesh.modifiers if each.type == "ARMATURE" and each.object), None)


def meshes_of(armature: Object) -> list[Object]:
    return [item for item in bpy.context.scene.objects if item.type == "MESH" and armature_of(item) == armature]


def current_armature() -> Object | None:
    """The active or selected armature, or else the one that deforms such a mesh."""
    active = bpy.context.view_layer.objects.active
    if active and active.type == "ARMATURE":
        return active
    meshes = [active] if active and active.type == "MESH" else []
    return next(filter(None, [*selected("ARMATURE"), *map(armature_of, meshes + selected("MESH"))]), None)


def require_local(items: Iterable[Object]) -> None:
    for item in items:
        if any(block.library or block.override_library for block in (item, item.data)):
            raise Refusal(f"'{item.name}' is linked from another file", "work in that file, or make it local")


def require_editable_bones(armature: Object) -> None:
    require_local([armature])
    if not armature.visible_get():
        raise Refusal(f"'{armature.name}' is hidden", "show it, so that its bones can be edited")
    if armature.data.users - armature.data.use_fake_user > 1:
        raise Refusal(f"'{armature.name}' shares its bones", "use Object > Relations > Make Single User first")


def require_attachable(meshes: list[Object], armature: Object) -> None:
    for mesh in meshes:
        if armature in mesh.children_recursive:
            raise Refusal(f"'{armature.name}' is a child of '{mesh.name}'", "clear the armature's parent first")


@contextmanager
def editing_bones(armature: Object) -> Iterator[Any]:
    """Gives the edit bones, and leaves the armature selected in Object Mode."""
    select_only([armature])
    mirrors, armature.data.use_mirror_x = armature.data.use_mirror_x, False
    set_mode("EDIT")
    try:
        yield armature.data.edit_bones
    finally:
        set_mode("OBJECT")
        armature.data.use_mirror_x = mirrors


def set_parent(child: Object, parent: Object) -> None:
    """The child keeps its place, and the values of its location, rotation and scale."""
    around = child.matrix_world @ child.matrix_basis.inverted_safe()
    child.parent = parent
    child.parent_type = "OBJECT"
    child.matrix_parent_inverse = parent.matrix_world.inverted_safe() @ around


def attach(meshes: list[Object], armature: Object) -> None:
    """Makes the armature the meshes' parent, and gives each one Armature modifier for it."""
    for mesh in meshes:
        is_below = mesh.parent == armature and mesh.parent_type == "OBJECT"
        if not is_below and mesh.parent not in meshes:
            set_parent(mesh, armature)
        existing = [each for each in mesh.modifiers if each.type == "ARMATURE"]
        existing.sort(key=lambda each: (each.object != armature, each.object is None))
        modifier = existing[0] if existing else _add_modifier(mesh)
        modifier.object = armature
        modifier.use_vertex_groups = True


def _add_modifier(mesh: Object) -> Any:
    """Before a closing Subdivision Surface, which then smooths the bends."""
    place = len(mesh.modifiers)
    while place and mesh.modifiers[place - 1].type == "SUBSURF" and not mesh.modifiers[place - 1].use_pin_to_last:
        place -= 1
    modifier = mesh.modifiers.new("Armature", "ARMATURE")
    if place < mesh.modifiers.find(modifier.name):
        mesh.modifiers.move(mesh.modifiers.find(modifier.name), place)
    return modifier
