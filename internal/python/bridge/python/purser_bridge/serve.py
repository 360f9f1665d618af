"""The calls that purser makes: run a component, list or apply filters, fork."""

from __future__ import annotations

import atexit
import gc
import os
import sys
import threading
from types import FunctionType
from typing import Any

from kapitan import cached
from kapitan.errors import CompileError

from . import channel, libraries, observe, target, wire
from .modules import load_component, load_file
from .observe import effects, seen

_filters: dict[str, FunctionType] = {}


def _begin(project: dict[str, Any]) -> None:
    vars(target.project).update(project)
    cached.args.search_paths = target.project.search_flag
    seen.begin_step()


def run_component(project: dict[str, Any], folder: str) -> object:
    import inspect  # It is slow to import, and filters do not need it.

    _begin(project)
    main = getattr(load_component(folder, register=True), "main", None)
    if not callable(main):
        raise CompileError("the component has no function named main")
    count = len(inspect.getfullargspec(main).args)
    if count > 1:
        raise CompileError(f"main has {count} parameters, and may have one (input_params) or none")
    target.current()
    return main(channel.call("input_params")) if count else main()


def load_filters(project: dict[str, Any], path: str) -> list[str]:
    _begin(project)
    module = load_file(os.path.basename(path).partition(".")[0], path, register=False)
    _filters.update((name, item) for name, item in vars(module).items() if isinstance(item, FunctionType))
    return list(_filters)


def apply_filter(name: str, args: list[Any], keywords: dict[str, Any] | None) -> object:
    function = _filters[name]
    if hasattr(function, "jinja_pass_arg"):
        raise CompileError(f"filter {name} asks for Jinja2's context or environment, which purser lacks")
    return function(*args, **(keywords or {}))


def main() -> None:
    for handler in (run_component, load_filters, apply_filter):
        channel.handlers[handler.__name__] = handler
    # Imports make many objects and little garbage, and the default looks for it after every 700.
    gc.set_threshold(50_000)
    libraries.start()
    channel.connect()
    observe.start()
    channel.before_sending = seen.report
    first = channel.receive()
    if first and wire.loads(first)["call"] == "serve_forks":
        from . import fork

        first = fork.serve()
    channel.serve(first)
    _exit()


def _exit() -> None:
    """Skips the freeing of every object, unless there may be a file to flush or remove, or a thread to wait for."""
    seen.stop()
    if not effects.has_written() and threading.active_count() == 1:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
