"""Puts an observer in the place of a function."""

from __future__ import annotations

import os
from functools import partial, update_wrapper, wraps
from types import FunctionType
from typing import Any, Callable


class _Unbound(partial):  # type: ignore[type-arg]
    """Like a built-in function, this does not become a method when a class holds it."""

    def __get__(self, *_: object) -> _Unbound:
        return self


def replace(owner: object, name: str, observer: Callable[..., Any]) -> None:
    """Makes owner.name, if there is one, call observer with the original and then its arguments."""
    original = getattr(owner, name, None)
    if original is None:
        return

    def function(*args: Any, **keywords: Any) -> Any:
        return observer(original, *args, **keywords)

    is_function = isinstance(original, FunctionType)
    stand_in = wraps(original)(function) if is_function else update_wrapper(_Unbound(observer, original), original)
    setattr(owner, name, stand_in)
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in able:
            able.add(stand_in)
