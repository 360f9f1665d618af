"""The calls that purser makes: run a component, list filters, apply a filter."""

from __future__ import annotations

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


def main() -> None:
    channel.handlers.update(
        begin=begin, run_component=run_component, load_filters=load_filters, apply_filter=apply_filter
    )
    sys.meta_path.insert(0, libraries.Adjuster())
    channel.connect()
    channel.serve()
