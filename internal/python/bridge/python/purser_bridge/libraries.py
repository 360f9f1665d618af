"""Changes libraries as they are imported: as Kapitan does, to observe them, or for speed."""

from __future__ import annotations

import re
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any, Callable

from kapitan.errors import CompileError

from . import models
from .documents import Documents

_waiting: dict[str, Callable[[Any], object]] = {}


def start() -> None:
    sys.meta_path.insert(0, _Adjuster())
    on_import("kadet", _adjust_kadet)
    on_import("yaml", _adjust_yaml)


def on_import(name: str, adjust: Callable[[Any], object]) -> None:
    if name in sys.modules:
        adjust(sys.modules[name])
    else:
        _waiting[name] = adjust


def _adjust_kadet(kadet: Any) -> None:
    kadet.ABORT_EXCEPTION_TYPE = CompileError
    if hasattr(getattr(kadet, "BaseModel", None), "model_rebuild"):  # Old versions of kadet have no pydantic 2.
        from . import postponed

        models.defer_builds(kadet.BaseModel)
        postponed.postpone_subclasses(kadet.BaseModel)


def _adjust_yaml(yaml: Any) -> None:
    """Makes 0o755 an integer and a bare = a string."""
    from . import fast_yaml

    octal = re.compile(r"[-+]?0o[0-7_]+$")
    yaml.resolver.Resolver.add_implicit_resolver("tag:yaml.org,2002:int", octal, list("-+0"))
    for loader in (yaml.SafeLoader, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        loader.add_constructor("tag:yaml.org,2002:value", loader.construct_scalar)
    for representer in (yaml.representer.SafeRepresenter, yaml.representer.Representer):
        representer.add_representer(Documents, representer.represent_dict)
    fast_yaml.adjust(yaml)


class _Adjuster:
    """A finder that adjusts a library as its import ends."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        adjust = _waiting.pop(name, None)
        if adjust is None:
            return None
        spec = find_spec(name)  # With the name popped, this asks the other finders.
        _waiting[name] = adjust
        if spec is None or spec.loader is None:
            return spec
        run = spec.loader.exec_module

        def run_and_adjust(module: Any) -> None:
            run(module)
            if module.__name__ == name:
                adjust(module)

        vars(spec.loader)["exec_module"] = run_and_adjust
        return spec
