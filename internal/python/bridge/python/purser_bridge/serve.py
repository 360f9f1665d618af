"""The calls that purser makes: run a component, list or apply filters, fork."""

from __future__ import annotations

import gc
import os
import sys
from types import FunctionType
from typing import Any

from kapitan import cached
from kapitan.errors import CompileError
from kapitan.inputs.kadet import search_paths
from kapitan.topics import current_target

from . import channel, libraries
from .modules import load_component, load_file

_filters: dict[str, FunctionType] = {}


def begin(target: str, absolute_search_paths: list[str], search_flag: list[str]) -> None:
    current_target.set(target)
    search_paths.set(absolute_search_paths)
    cached.args.search_paths = search_flag


def run_component(folder: str, input_params: dict[str, Any]) -> object:
    import inspect  # It is slow to import, and filters do not need it.

    main = getattr(load_component(folder, register=True), "main", None)
    if not callable(main):
        raise CompileError("the component has no function named main")
    count = len(inspect.getfullargspec(main).args)
    if count > 1:
        raise CompileError(f"main has {count} parameters, and may have one (input_params) or none")
    return main(input_params) if count else main()


def load_filters(path: str) -> list[str]:
    module = load_file(os.path.basename(path).partition(".")[0], path, register=False)
    _filters.update((name, item) for name, item in vars(module).items() if isinstance(item, FunctionType))
    return list(_filters)


def apply_filter(name: str, args: list[Any], keywords: dict[str, Any] | None) -> object:
    function = _filters[name]
    if hasattr(function, "jinja_pass_arg"):
        raise CompileError(f"filter {name} asks for Jinja2's context or environment, which purser lacks")
    return function(*args, **(keywords or {}))


def kadet_file() -> str | None:
    return getattr(sys.modules.get("kadet"), "__file__", None)


def become_parent(kadet_file: str) -> None:
    from . import fork

    fork.prepare(kadet_file)
    channel.handlers["serve_forks"] = fork.serve


def main() -> None:
    for handler in (begin, run_component, load_filters, apply_filter, kadet_file, become_parent):
        channel.handlers[handler.__name__] = handler
    # Imports make many objects and little garbage, and the default looks for it after every 700.
    gc.set_threshold(50_000)
    sys.meta_path.insert(0, libraries.Adjuster())
    channel.connect()
    channel.serve()
