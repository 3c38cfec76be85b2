"""autorig in Blender.

`operators` and `panels` are what the user sees. They call `steps`, which pass arrays to the library, and `controls`,
the control rig. Both read and write Blender's data through `scene`.
"""

import bpy

from . import operators, panels

CLASSES = (*operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.WindowManager.autorig_findings = bpy.props.CollectionProperty(type=operators.Finding)
    panels.add_to_menus()


def unregister() -> None:
    panels.remove_from_menus()
    del bpy.types.WindowManager.autorig_findings
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
