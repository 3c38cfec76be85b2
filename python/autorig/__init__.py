"""Rigs, skins, corrects and animates 3D characters.

    model = autorig.open("hero.obj")
    model.rig()
    model.animate()
    model.save("hero.fbx")

Coordinates are glTF's: metres, with Y up. Options are keywords, named as the flags of the `autorig` command are.
"""

from typing import TYPE_CHECKING

from ._native import __version__
from .errors import Error, ModelWarning

if TYPE_CHECKING:
    from .inputs import Mesh, Skeleton, SparseWeights
    from .model import Model, from_arrays, from_meshes, open
    from .outputs import Body, Clip, Label, Limb, Track
    from .reports import AnimateReport, CheckReport, Finding, Record, Report, RigReport
else:
    # The command starts here too, and would wait longer for numpy than for a whole bind.
    def __getattr__(name):
        if name in __all__:
            from . import inputs, model, outputs, reports

            return {**vars(inputs), **vars(outputs), **vars(reports), **vars(model)}[name]
        raise AttributeError(f"module 'autorig' has no attribute '{name}'")

    def __dir__():
        return __all__


__all__ = [
    "AnimateReport",
    "Body",
    "CheckReport",
    "Clip",
    "Error",
    "Finding",
    "Label",
    "Limb",
    "Mesh",
    "Model",
    "ModelWarning",
    "Record",
    "Report",
    "RigReport",
    "Skeleton",
    "SparseWeights",
    "Track",
    "__version__",
    "from_arrays",
    "from_meshes",
    "open",
]
