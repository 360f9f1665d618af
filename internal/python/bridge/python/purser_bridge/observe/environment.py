"""Environment variables."""

from __future__ import annotations

import os
from typing import Any, Callable

from . import seen
from .replace import replace


def observe() -> None:
    # os.environb is of this class too. Its other methods, and os.getenv, come down to these.
    environ = type(os.environ)
    replace(environ, "__getitem__", _one)
    for method in ("__iter__", "__len__", "__repr__"):
        replace(environ, method, _all)


def _one(getitem: Callable[..., Any], environ: object, name: Any) -> Any:
    if isinstance(name, (str, bytes)):
        seen.note("variable", os.fsdecode(name))
    return getitem(environ, name)


def _all(method: Callable[..., Any], environ: object) -> Any:
    seen.note("variable", "*")
    return method(environ)
