"""Only mypy reads this. Under --strict, an ignore that is not needed is an error, so each asserts a refusal."""

from pathlib import Path

import autorig


def use(model: autorig.Model) -> float:
    model.bind(max_influences=8, falloff="tight", mesh=["Body"], skeleton=model)
    model.retarget([Path("walk.bvh"), model], in_place=True, map={"head": "Head"})
    model.rig(stanse="t")  # type: ignore[call-arg]
    model.rig(stance="x")  # type: ignore[arg-type]
    model.bind(max_influences="many")  # type: ignore[arg-type]
    return model.rig(markers={"LeftHand": (0.7, 1.4, 0.0)}).confidence + float(model.weights[0, 0])
