"""What the extension notes on an armature for later: versioned JSON in a custom property."""

import json
from typing import Any

from bpy.types import Object

from .messages import Refusal

VERSION = 1


def write(armature: Object, key: str, record: dict[str, Any]) -> None:
    armature.data[key] = json.dumps({"version": VERSION, **record})


def read(armature: Object, key: str) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(armature.data[key])
        version = record.pop("version")
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Refusal(f"The property '{key}' of '{armature.name}' is damaged", "restore it from a saved file") from None
    if version != VERSION:
        raise Refusal(f"'{armature.name}' was made by a newer autorig", "update the extension")
    return record
