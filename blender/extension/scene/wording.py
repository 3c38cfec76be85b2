"""The library's messages name flags and commands. In Blender they name what there is to press."""

import re

# Advice that is followed in another way here. Each pattern takes in the words around its flags.
ADVICE = {
    r"the argument '(--[a-z-]+)' cannot be used with '(--[a-z-]+)'": r"\1 cannot be used with \2: turn one off",
    r"correct it with --body or --markers": "choose its Body, or move bones in Edit Mode and press Refit",
    r"name it in --deform-joint if (.*?), or in --exclude-joint if not": (
        r"bind with Skip Helpers off if \1, or clear its Deform flag if not"
    ),
    r"name that in --deform-joint": "set its Deform flag, and bind with Skip Helpers off",
    r"give it a joint with --rigid-mesh": "give it a bone",
    r"leave (it|the scenery) out with --exclude-mesh": r"leave \1 out of the selection",
    r"give a file with one character": "select one character",
    r"`autorig rig --replace`": "Rig, with Replace on",
    r"run `autorig bind`": "press Bind",
    r"`autorig weights set` on them": "paint them",
    r"run `autorig weights limit`, with --max-influences if the limit is not 4": "use Weights > Limit Total",
    r"run `autorig weights normalize`": "use Weights > Normalize All",
    r"run `autorig weights smooth`": "use Weights > Smooth",
    r"with `autorig weights smooth`": "with Weights > Smooth",
    r"with `autorig weights set[^`]*`": "in Weight Paint mode",
    r"; `autorig inspect` [^;]*": "",
}
# The flags whose control is not labelled with their own words.
LABELS = {
    "forward": "Faces",
    "root": "Root Bone",
    "motion": "Motions",
    "markers": "Refit",
    "mesh": "the selection",
    "exclude-mesh": "the selection",
    "lock": "a vertex group's lock",
    "joint": "the Deform flags",
    "deform-joint": "the Deform flags",
    "exclude-joint": "the Deform flags",
}
# Names from the scene stand in quotes, and stay as they are.
TERM = re.compile(r"(?<!\w)'[^']*'(?!\w)|(?<![\w-])--([a-z][a-z-]*)|`autorig ([a-z]+)[^`]*`")


def for_blender(text: str) -> str:
    for pattern, advice in ADVICE.items():
        text = re.sub(pattern, advice, text)
    return TERM.sub(_label, text)


def _label(term: re.Match[str]) -> str:
    name = term[1] or term[2]
    return LABELS.get(name, name.replace("-", " ").title()) if name else term[0]
