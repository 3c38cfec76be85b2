"""The operators: their options, and how a result or a failure reaches the user."""

import warnings
from typing import Any

import autorig
import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from .controls import layout, lifecycle, matching
from .scene import objects
from .scene.messages import Refusal
from .scene.wording import for_blender
from .steps import animate, bind, check, fitting, lengths, refit, rig

# Blender's axes as the library's, which has Y up.
FORWARD = {"-Y": "z", "+Y": "-z", "+X": "x", "-X": "-x"}
BODIES = ("auto", "humanoid", "quadruped", "bird", "fish", "snake", "other")
NAMES = ("humanoid", "rigify", "mixamo", "unreal")


def choices(values: Any) -> list[tuple[str, str, str]]:
    return [(value.upper(), value.title(), "") for value in values]


class Step:
    """Runs `run` in Object Mode, as one undo step. A failure is a message, and leaves the mode as it was."""

    bl_options = {"REGISTER", "UNDO"}
    keeps_mode = False
    report: Any

    def run(self, context: Context) -> str:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        active = context.view_layer.objects.active
        mode = active.mode if active else "OBJECT"
        if not self.keeps_mode:
            objects.set_mode("OBJECT")
        context.view_layer.update()
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", autorig.ModelWarning)
                summary = self.run(context)
        except (Refusal, autorig.Error) as error:
            objects.set_mode(mode)
            self.report({"ERROR"}, for_blender(f"{error.problem}: {error.fix}" if error.fix else error.problem))
            return {"CANCELLED"}
        self.report({"INFO"}, summary)
        for text in dict.fromkeys(str(each.message) for each in caught if each.category is autorig.ModelWarning):
            self.report({"WARNING"}, for_blender(text))
        # An undo step in Edit Mode would hold only the edited data, so only Pose Mode is entered again.
        if mode == "POSE" and active == context.view_layer.objects.active:
            objects.set_mode(mode)
        return {"FINISHED"}


class ArmatureStep(Step):
    """A step on the active armature, or on that of the active mesh."""

    poll_message_set: Any

    @classmethod
    def lack(cls, armature: Object) -> str | None:
        """Why it cannot run on this armature."""
        return None

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = objects.current_armature()
        lack = cls.lack(armature) if armature else "Select an armature, or a mesh that follows one"
        if lack:
            cls.poll_message_set(lack)
        return not lack

    @property
    def armature(self) -> Object:
        return objects.current_armature()


class WeightOptions:
    falloff: FloatProperty(
        name="Falloff", description="How narrow the blend at a joint is", default=0.5, min=0, max=1, subtype="FACTOR"
    )
    max_influences: IntProperty(
        name="Max Influences", description="The most bones that one vertex follows", default=4, min=1, max=8
    )

    def weight_options(self) -> dict[str, Any]:
        return {"falloff": self.falloff, "max_influences": self.max_influences}


class Rig(Step, WeightOptions, bpy.types.Operator):
    """Fit a skeleton to the selected meshes, and bind them to it"""

    bl_idname = "autorig.rig"
    bl_label = "Rig"

    body: EnumProperty(name="Body", description="The kind of skeleton", items=choices(BODIES))
    forward: EnumProperty(name="Faces", description="The way that it faces", items=choices(["auto", *FORWARD]))
    fingers: EnumProperty(name="Fingers", description="On each hand; 1 is a mitten", items=choices(["auto", *"012345"]))
    names: EnumProperty(name="Names", description="Whose names and joints the skeleton has", items=choices(NAMES))
    root: BoolProperty(name="Root Bone", description="Add a bone on the floor, for root motion")
    replace: BoolProperty(
        name="Replace",
        description="Take the meshes from their armature, and overwrite vertex groups that are named as bones",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the character's meshes")
        return bool(objects.selected("MESH"))

    def invoke(self, context: Context, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> str:
        options = {
            "body": None if self.body == "AUTO" else self.body.lower(),
            "forward": FORWARD.get(self.forward),
            "fingers": None if self.fingers == "AUTO" else int(self.fingers),
            "names": self.names.lower(),
            "root": self.root,
        }
        return rig.rig(objects.selected("MESH"), self.replace, options | self.weight_options())


class Bind(Step, WeightOptions, bpy.types.Operator):
    """Parent the selected meshes to the selected armature, with weights from autorig"""

    bl_idname = "autorig.bind"
    bl_label = "Bind"

    use_tails: BoolProperty(
        name="Use Tails",
        description="End the last bones at their tails. Without it, they reach as far as the mesh does",
        default=True,
    )
    skip_helpers: BoolProperty(
        name="Skip Helpers",
        description="Give no weight to roots, IK targets and end markers, even if their Deform flag is on",
        default=True,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the meshes, then the armature")
        return objects.current_armature() is not None

    def run(self, context: Context) -> str:
        armature = objects.current_armature()
        meshes = objects.selected("MESH") or objects.meshes_of(armature)
        if not meshes:
            raise Refusal("No mesh is selected", "select the meshes, then the armature")
        if not objects.selected("ARMATURE") and {objects.armature_of(mesh) for mesh in meshes} - {armature, None}:
            raise Refusal("The meshes follow different armatures", "select the one to bind them to")
        return bind.bind(meshes, armature, self.use_tails, self.skip_helpers, **self.weight_options())


class Refit(ArmatureStep, bpy.types.Operator):
    """Fit and bind again, with the bones that you moved in Edit Mode pinned where they are"""

    bl_idname = "autorig.refit"
    bl_label = "Refit"

    @classmethod
    def lack(cls, armature: Object) -> str | None:
        return None if fitting.RECORD in armature.data else "This armature is not from Rig. Use Bind after moving bones"

    def run(self, context: Context) -> str:
        return refit.refit(self.armature)


class FitLengths(ArmatureStep, bpy.types.Operator):
    """Give imported bones the lengths of the parts that they move. Poses and actions stay as they are"""

    bl_idname = "autorig.fit_lengths"
    bl_label = "Fit Bone Lengths"

    def run(self, context: Context) -> str:
        return lengths.fit_lengths(self.armature)


class Animate(ArmatureStep, bpy.types.Operator):
    """Add actions that are generated from the body: an idle, gaits, flight or swimming"""

    bl_idname = "autorig.animate"
    bl_label = "Animate"

    motions: StringProperty(name="Motions", description="Such as 'walk, run'. Empty adds all that the body can do")
    in_place: BoolProperty(name="In Place", description="Leave out the travel")
    root_motion: BoolProperty(name="Root Motion", description="Give the travel and the heading to the root bone")

    def invoke(self, context: Context, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> str:
        motions = self.motions.lower().replace(",", " ").replace(";", " ").split()
        return animate.animate(
            self.armature, motion=motions or None, in_place=self.in_place, root_motion=self.root_motion
        )


class Finding(bpy.types.PropertyGroup):
    """A finding of the last check, for the panel."""

    rule: StringProperty()
    severity: StringProperty()
    mesh: StringProperty()
    text: StringProperty()


class Check(Step, bpy.types.Operator):
    """Find faults of topology, rig and weights, and select their vertices"""

    bl_idname = "autorig.check"
    bl_label = "Check"

    rule: StringProperty(name="Rule", description="Select only this rule's vertices", options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        texts = [each.text for each in context.window_manager.autorig_findings if each.rule == properties.rule]
        return "\n".join(texts) or str(cls.__doc__)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select meshes, or their armature")
        return bool(objects.selected("MESH") or objects.current_armature())

    def run(self, context: Context) -> str:
        listed = context.window_manager.autorig_findings
        # The last check left only the faulty meshes selected, and a row of its list may be about another.
        earlier = [context.scene.objects.get(each.mesh) for each in listed if each.rule == self.rule]
        meshes = [*filter(None, earlier)] or objects.selected("MESH") or objects.meshes_of(objects.current_armature())
        if not meshes:
            raise Refusal("No mesh follows this armature", "select the meshes to check")
        found = check.check(meshes)
        if self.rule:
            return f"Selected {check.select([each for each in found if each[1].rule == self.rule]):,} vertices"

        listed.clear()
        for mesh, finding in found:
            row = listed.add()
            row.rule, row.severity, row.mesh = finding.rule, finding.severity, mesh.name if mesh else ""
            row.text = f"{row.mesh or 'Skeleton'}: {for_blender(f'{finding.message}. To fix it: {finding.fix}')}"
        faults = [each for each in found if each[1].severity != "info"]
        if not faults:
            return "Found no faults"
        rules = ", ".join(dict.fromkeys(finding.rule for _, finding in faults))
        return f"Found {rules}, and selected {check.select(faults):,} vertices"


class AddControls(ArmatureStep, bpy.types.Operator):
    """Add IK and FK controls to the armature. Its pose and its actions carry over to them"""

    bl_idname = "autorig.add_controls"
    bl_label = "Add Control Rig"

    def run(self, context: Context) -> str:
        summary = lifecycle.add(self.armature)
        objects.set_mode("POSE")
        return summary


class ControlsStep(ArmatureStep):
    @classmethod
    def lack(cls, armature: Object) -> str | None:
        return None if layout.exists(armature) else "This armature has no control rig"


class RemoveControls(ControlsStep, bpy.types.Operator):
    """Remove the control rig, and bake what was animated on it into the bones"""

    bl_idname = "autorig.remove_controls"
    bl_label = "Remove Control Rig"

    def run(self, context: Context) -> str:
        return lifecycle.remove(self.armature)


class Switch(ControlsStep, bpy.types.Operator):
    """Snap the limb's controls to its pose, and switch to them"""

    bl_idname = "autorig.switch"
    bl_label = "Snap and Switch"
    keeps_mode = True

    limb: StringProperty(name="Limb", description="Such as 'Left Arm'. Empty switches all", options={"SKIP_SAVE"})
    to: EnumProperty(name="To", items=[("IK", "IK", ""), ("FK", "FK", "")])

    def run(self, context: Context) -> str:
        if self.armature.mode == "EDIT":
            raise Refusal("The armature is in Edit Mode", "go to Pose Mode")
        limbs = layout.read(self.armature).limbs
        chosen = [limb for limb in limbs if self.limb.lower() in ("", limb.label.lower())]
        if not chosen:
            raise Refusal(f"There is no limb '{self.limb}'", f"it has {', '.join(limb.label for limb in limbs)}")
        for limb in chosen:
            matching.switch(self.armature, limb, self.to == "IK")
        return f"{self.limb or 'All limbs'}: {self.to}"


CLASSES = (Finding, Rig, Bind, Refit, FitLengths, Animate, Check, AddControls, RemoveControls, Switch)
