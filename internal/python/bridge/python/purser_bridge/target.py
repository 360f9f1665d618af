"""What all targets share, which a process is told, and its own target, for which it must ask."""

from __future__ import annotations

import os
from contextvars import ContextVar, Token
from functools import cache
from types import SimpleNamespace
from typing import Callable, Generic, TypeVar

from . import channel

T = TypeVar("T")


class Project(SimpleNamespace):
    search_paths: list[str]  # absolute, without the target's staging folder
    search_flag: list[str]
    bytecode_folder: str
    published: list[str]  # each way to spell it
    pending: list[str]  # the project's folder, if steps see files there that the disk lacks


class Target(SimpleNamespace):
    name: str
    staging: str


project = Project(search_paths=[], search_flag=[], bytecode_folder="", published=[], pending=[])


@cache
def current() -> Target:
    return Target(**channel.call("target"))


def may_be_output(path: str) -> bool:
    knows_staging = current.cache_info().currsize > 0
    return "compiled" in path.split(os.sep) or (knows_staging and path.startswith(current().staging))


class Asked(Generic[T]):
    """A ContextVar that asks for its value when it is read, so that what runs before is shared."""

    def __init__(self, name: str, ask: Callable[[], T]) -> None:
        self.name, self._ask = name, cache(ask)
        self._assigned: ContextVar[T] = ContextVar(name)

    def get(self, _default: object = None, /) -> T:
        try:
            return self._assigned.get()
        except LookupError:
            return self._ask()

    def set(self, value: T) -> Token[T]:
        return self._assigned.set(value)

    def reset(self, token: Token[T]) -> None:
        self._assigned.reset(token)

    def is_untouched(self) -> bool:
        return self._ask.cache_info().currsize == 0 and self._assigned.get(None) is None
