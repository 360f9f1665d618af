"""What a component needs. kadet itself is imported when a name from it is first used."""

from __future__ import annotations

import os
from contextvars import ContextVar
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kapitan.errors import CompileError
from kapitan.topics import current_target
from kapitan.topics import topics as _plain_topics
from purser_bridge.modules import load_component

if TYPE_CHECKING:
    from kadet import BaseModel, BaseObj, Dict

__all__ = [
    "BaseModel",
    "BaseObj",
    "CompileError",
    "Dict",
    "current_target",
    "inventory",
    "inventory_global",
    "load_from_search_paths",
    "search_paths",
    "topics",
]

search_paths: ContextVar[list[str]] = ContextVar("search_paths")

_inventories: dict[bool, Any] = {}


def __getattr__(name: str) -> Any:
    if name not in ("BaseModel", "BaseObj", "Dict"):
        raise AttributeError(f"purser's module {__name__!r} has no attribute {name!r}")
    import kadet

    return getattr(kadet, name)


def inventory_global(lazy: bool = False) -> Any:
    """Returns all targets by name. If lazy, a missing key is an empty Dict."""
    from purser_bridge.targets import all_targets

    if lazy not in _inventories:
        _inventories[lazy] = all_targets(lazy)
    return _inventories[lazy]


def inventory(lazy: bool = False) -> Any:
    return inventory_global(lazy)[current_target.get()]


def topics(name: str | None = None, lazy: bool = False) -> Any:
    import kadet

    return kadet.Dict(_plain_topics(name), default_box=lazy)


def load_from_search_paths(module_name: str) -> ModuleType:
    """Runs the first package of that name in the search paths, afresh."""
    for path in search_paths.get():
        folder = os.path.join(path, module_name)
        if os.path.isfile(os.path.join(folder, "__init__.py")):
            return load_component(folder, register=False)
    raise ModuleNotFoundError(f"no search path has {module_name}/__init__.py")
