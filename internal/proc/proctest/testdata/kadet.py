"""The tests' stand-in for the kadet package, which is only on PyPI. It stands on the real libraries that kadet does."""

from __future__ import annotations

from typing import Any

import box
import pydantic
import typeguard
import yaml

ABORT_EXCEPTION_TYPE: type[Exception] = ValueError


class Dict(box.Box):
    def __init__(self, *entries: Any, **options: Any) -> None:
        fixed = {"default_box_attr": Dict, "default_box_none_transform": False}
        super().__init__(*entries, **{"default_box": True, **options, **fixed})

    def dump(self) -> dict[Any, Any]:
        return _plain(self)


def _plain(value: Any) -> Any:
    if isinstance(value, (BaseObj, BaseModel)):
        return _plain(value.root)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _build(part: object) -> None:
    for hook in ("new", "body"):
        getattr(part, hook, lambda: None)()


class BaseObj:
    def __init__(self, **arguments: Any) -> None:
        self.root, self.kwargs = Dict(), Dict(arguments)
        _build(self)

    @classmethod
    def from_dict(cls, entries: dict[Any, Any]) -> BaseObj:
        made = cls()
        made.root = Dict(entries)
        return made

    @classmethod
    def from_yaml(cls, path: str) -> BaseObj:
        with open(path) as file:
            return cls.from_dict(yaml.safe_load(file))

    def need(self, key: str, msg: str = "it is needed", istype: Any = Any) -> None:
        if key not in self.kwargs:
            raise ABORT_EXCEPTION_TYPE(f"{type(self).__name__} lacks {key}: {msg}")
        typeguard.check_type(self.kwargs[key], istype)

    def dump(self) -> Any:
        return _plain(self)


class BaseModel(pydantic.BaseModel, arbitrary_types_allowed=True, extra="allow"):
    root: Dict = pydantic.Field(default_factory=Dict, exclude=True, repr=False)

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        _build(self)

    def dump(self) -> Any:
        return _plain(self)
