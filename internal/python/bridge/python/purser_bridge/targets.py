"""inventory_global(), as a kadet Dict that asks purser for a target when it is first read.

kapicorp's generators call it for every target and seldom look inside. Resolving and
converting all targets each time would make a compile quadratic in their number.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from kadet import Dict

from .channel import call
from .documents import NotReadYet, forward
from .observe import roster, seen


class UnreadTarget(Dict):  # type: ignore[misc]
    """Becomes the target's plain Dict on its first use.

    AllTargets never hands one out. They escape when C code, such as pydantic's, copies its entries.
    """


@cache
def _unread(name: str, lazy: bool) -> UnreadTarget:
    target = dict.__new__(UnreadTarget)
    dict.__setitem__(target, "parameters", NotReadYet(name, lazy))
    return target


def _read(target: Any) -> Any:
    if type(target) is UnreadTarget:
        wanted: NotReadYet = dict.__getitem__(target, "parameters")
        document = Dict(call("document", wanted.name), default_box=wanted.lazy)
        dict.clear(target)
        dict.update(target, document)
        object.__setattr__(target, "__class__", Dict)
        target.__dict__.update(vars(document))
    return target


forward(UnreadTarget, _read)


class AllTargets(Dict):  # type: ignore[misc]
    def __getitem__(self, *args: Any, **keywords: Any) -> Any:
        return _read(super().__getitem__(*args, **keywords))

    def __getattr__(self, name: str) -> Any:
        if not name.startswith(("__", "_box_")) and not dict.__contains__(self, name):
            roster.note()  # a_b also stands for a-b and others.
        return super().__getattr__(name)

    def items(self, *args: Any, **keywords: Any) -> Any:
        self.values()
        return super().items(*args, **keywords)

    def values(self) -> Any:
        for target in super().values():
            _read(target)
        return super().values()


roster.observe(AllTargets)


def one_target(name: str, lazy: bool) -> Any:
    """Returns the same object as all_targets holds, without depending on which other targets there are."""
    return _read(_unread(name, lazy))


@cache
def all_targets(lazy: bool) -> AllTargets:
    names = roster.names()
    with seen.unwatched():
        targets = AllTargets(dict.fromkeys(names), default_box=lazy)
    for name in names:
        dict.__setitem__(targets, name, _unread(name, lazy))
    return targets
