"""What a component needs. kadet itself is imported when a name from it is first used."""

from __future__ import annotations

import os
from collections.abc import Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kapitan.errors import CompileError
from kapitan.topics import current_target
from kapitan.topics import topics as _plain_topics
from purser_bridge import target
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
    "inventory_frozen",
    "inventory_global",
    "load_from_search_paths",
    "search_paths",
    "topics",
]

search_paths = target.Asked("search_paths", lambda: [*target.project.search_paths, target.current().staging])


def __getattr__(name: str) -> Any:
    if name not in ("BaseModel", "BaseObj", "Dict"):
        raise AttributeError(f"purser's module {__name__!r} has no attribute {name!r}")
    import kadet

    return getattr(kadet, name)


def inventory_global(lazy: bool = False) -> Any:
    """Returns all targets by name. If lazy, a missing key is an empty Dict."""
    from purser_bridge.targets import all_targets

    return all_targets(bool(lazy))


def inventory(lazy: bool = False) -> Any:
    from purser_bridge.targets import one_target

    return one_target(current_target.get(), bool(lazy))


def inventory_frozen() -> Any:
    from box import Box

    return Box(data=inventory().dump(), frozen_box=True)


def topics(name: str | None = None, lazy: bool = False) -> Any:
    import kadet

    return kadet.Dict(_plain_topics(name), default_box=lazy)


def load_from_search_paths(module_name: str) -> ModuleType:
    """Runs the first package of that name in the search paths, afresh."""
    for path in _search_paths():
        folder = os.path.join(path, module_name)
        if os.path.isfile(os.path.join(folder, "__init__.py")):
            return load_component(folder, register=False)
    raise ModuleNotFoundError(f"no search path has {module_name}/__init__.py")


def _search_paths() -> Iterator[str]:
    """Asks for the target's own folder only if the search gets that far."""
    if search_paths.is_untouched():
        yield from target.project.search_paths
    yield from search_paths.get()
