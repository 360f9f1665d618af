"""Runs the user's files as modules."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType


def load_file(name: str, path: str, *, register: bool) -> ModuleType:
    loader = SourceFileLoader(name, path)
    spec = spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = module_from_spec(spec)
    if register:
        sys.modules[name] = module
    loader.exec_module(module)
    return module


def load_component(folder: str, *, register: bool) -> ModuleType:
    folder = os.path.abspath(folder)
    name = "kadet_component_" + os.path.basename(folder)
    path = os.path.join(folder, "__init__.py")
    if register and name in sys.modules and sys.modules[name].__file__ != path:
        # Another folder of this name ran before, and its submodules are not this one's.
        for submodule in [key for key in sys.modules if key.startswith(name + ".")]:
            del sys.modules[submodule]
    return load_file(name, path, register=register)
