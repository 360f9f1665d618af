"""Kapitan changes two libraries that components also use. So does this, if they are ever imported."""

from __future__ import annotations

import re
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any

from kapitan.errors import CompileError


def _adjust_kadet(kadet: Any) -> None:
    kadet.ABORT_EXCEPTION_TYPE = CompileError


def _adjust_yaml(yaml: Any) -> None:
    """Makes 0o755 an integer and a bare = a string."""
    octal = re.compile(r"[-+]?0o[0-7_]+$")
    yaml.resolver.Resolver.add_implicit_resolver("tag:yaml.org,2002:int", octal, list("-+0"))
    for loader in (yaml.SafeLoader, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        loader.add_constructor("tag:yaml.org,2002:value", loader.construct_scalar)


class Adjuster:
    """A finder that adjusts a library as its import ends."""

    def __init__(self) -> None:
        self.waiting = {"kadet": _adjust_kadet, "yaml": _adjust_yaml}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        adjust = self.waiting.pop(name, None)
        if adjust is None:
            return None
        spec = find_spec(name)  # With the name popped, this asks the other finders.
        self.waiting[name] = adjust
        if spec is None or spec.loader is None:
            return spec
        run = spec.loader.exec_module

        def run_and_adjust(module: Any) -> None:
            run(module)
            if module.__name__ == name:
                adjust(module)

        vars(spec.loader)["exec_module"] = run_and_adjust
        return spec
