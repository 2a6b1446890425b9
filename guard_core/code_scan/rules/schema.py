"""The part of JSON Schema that schema.json uses, so that scanning Python needs no dependency."""

from __future__ import annotations

from typing import Any

_TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}


def first_error(value: Any, schema: dict[str, Any], skip: str = "") -> str:
    """What is wrong with `value`, or "". The items of the property `skip` are left to the caller."""
    names = schema.get("type", [])
    names = [names] if isinstance(names, str) else names
    if names and type(value) not in [_TYPES[name] for name in names]:
        return f"expected {' or '.join(names)}, not {value!r:.60}"
    if "enum" in schema and value not in schema["enum"]:
        return f"{value!r:.60} is not one of {', '.join(map(str, schema['enum']))}"
    if isinstance(value, dict):
        return _object_error(value, schema, skip)
    if isinstance(value, int):
        return f"{value} is below {schema['minimum']}" if value < schema.get("minimum", value) else ""
    if len(value) < schema.get("minItems", schema.get("minLength", 0)):
        return "must not be empty"
    if isinstance(value, list) and "items" in schema:
        return next(filter(None, (first_error(item, schema["items"]) for item in value)), "")
    return ""


def _object_error(value: dict[str, Any], schema: dict[str, Any], skip: str) -> str:
    for name in schema["required"]:
        if name not in value:
            return f"{name!r} is missing"
    for name, item in value.items():
        if name in schema["properties"]:
            problem = first_error(item, {"type": "array"} if name == skip else schema["properties"][name])
            if problem:
                return f"{name}: {problem}"
        elif schema.get("additionalProperties") is False:
            return f"unknown field {name!r}"
    return ""
