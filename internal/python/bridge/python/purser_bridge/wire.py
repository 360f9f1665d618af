"""Values as JSON. What JSON lacks travels as {TAG: [kind, content]}; wire.go is the other half."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator, Mapping, MappingView
from datetime import date, datetime
from typing import Any, Callable

TAG = "\0"

# The strings, such as 1e+06, that a chart left without quotes and Kubernetes reads as numbers.
# They are known by identity, since PyYAML refuses a subclass of str.
_bare: dict[int, str] = {}


def _remember_bare(text: str) -> str:
    if len(text) == 1:
        # Python keeps one object for each character, but a change of case makes a new one.
        shared, text = text, text.swapcase().swapcase()
        if text is shared:
            return text
    return _bare.setdefault(id(text), text)


_READERS: dict[str, Callable[[Any], object]] = {
    "pairs": dict,
    "bare": _remember_bare,
    "float": float,
    "bytes": bytes.fromhex,
    "date": date.fromisoformat,
    "timestamp": datetime.fromisoformat,
}


class UnsupportedValueError(TypeError):
    """A value that purser's tree cannot hold."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what
        self.path = ""

    def __str__(self) -> str:
        return f"purser cannot take {self.what}" + (f", at {self.path}" if self.path else "")


def loads(line: bytes) -> Any:
    return json.loads(line, object_hook=_untag)


def dumps(tagged: object) -> bytes:
    """Returns the line for a message whose values have been through tag."""
    return json.dumps(tagged, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _untag(mapping: dict[str, Any]) -> object:
    if TAG not in mapping:
        return mapping
    kind, content = mapping[TAG]
    return _READERS[kind](content)


def tag(value: object) -> object:
    """Returns value as JSON data, with each kadet object replaced by its root."""
    try:
        return _tag(value)
    except RecursionError:
        raise UnsupportedValueError("a value that contains itself or is nested too deeply") from None


def _tag(value: Any) -> object:
    if isinstance(value, str):
        return {TAG: ["bare", value]} if _bare and id(value) in _bare else value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {TAG: ["float", str(value)]}
    if isinstance(value, (dict, Mapping)):
        return _tag_mapping(value)
    if isinstance(value, (list, tuple, MappingView, Iterator)):
        return [_tag_child(index, item) for index, item in enumerate(value)]  # type: ignore[arg-type]
    if isinstance(value, bytes):
        return {TAG: ["bytes", value.hex()]}
    if isinstance(value, datetime):
        return {TAG: ["timestamp", value.isoformat(" ")]}
    if isinstance(value, date):
        return {TAG: ["date", value.isoformat()]}
    kadet = sys.modules.get("kadet")
    if kadet and isinstance(value, (kadet.BaseObj, kadet.BaseModel)):
        return _tag(value.root)
    raise UnsupportedValueError(f"a value of type {type(value).__name__}")


def _tag_mapping(mapping: Mapping[Any, Any]) -> object:
    plain = () if _bare else (str,)  # Most values are, and need no call.
    children = {key: child if type(child) in plain else _tag_child(key, child) for key, child in mapping.items()}
    if TAG not in children and all(isinstance(key, str) for key in children):
        return children
    return {TAG: ["pairs", [[_tag_key(key), child] for key, child in children.items()]]}


def _tag_key(key: object) -> object:
    if key is None or isinstance(key, (str, int, float, bytes, date)):
        return _tag(key)
    raise UnsupportedValueError(f"a key of type {type(key).__name__}")


def _tag_child(key: object, child: object) -> object:
    try:
        return _tag(child)
    except UnsupportedValueError as error:
        error.path = f"[{key!r}]{error.path}"
        raise
