"""The interpreter, and the modules that it looks for and runs."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from typing import Any, Callable, NoReturn

from .. import bytecode
from . import places, seen
from .replace import replace

# Native code is out of sight, so only the packages that are known to do nothing but compute are trusted.
_ONLY_COMPUTE = {
    *("box", "pydantic_core", "yaml", "_yaml", "ruamel", "_ruamel_yaml", "ruamel_yaml_clibz"),
    *("markupsafe", "regex", "rpds", "tomli", "msgpack", "simplejson", "ujson", "orjson", "wrapt"),
    *("charset_normalizer", "chardet", "_brotli", "zstandard", "backports"),
}


def observe() -> None:
    _note_interpreter()
    sys.path_hooks.insert(0, _note_folder)
    replace(FileFinder, "find_spec", _find_spec)
    replace(SourceFileLoader, "get_code", _get_code)
    replace(ExtensionFileLoader, "create_module", _create_native_module)


def _note_interpreter() -> None:
    """A folder's time changes with each package that is installed or removed there."""
    for path in (sys.executable, os.path.join(sys.prefix, "pyvenv.cfg"), "/etc/localtime", *places.INSTALLED_FOLDERS):
        seen.note("installed", path)
    for folder in filter(os.path.isdir, places.INSTALLED_FOLDERS):
        for name in os.listdir(folder):
            if name.endswith(".pth"):
                seen.note("installed", os.path.join(folder, name))
    for entry in sys.path:
        if not places.is_installed(entry):
            seen.note("content" if os.path.isfile(entry) else "existence", entry)
            _note_candidates(entry, "sitecustomize")
    for module in list(sys.modules.values()):
        if file := getattr(module, "__file__", None):
            _note_module(file)


def _note_module(file: str) -> None:
    if not places.is_standard_library(file):  # The interpreter's own file stands for that.
        seen.note_path("content", places.absolute(file))


def _note_folder(folder: str) -> NoReturn:
    seen.note_path("existence", places.absolute(folder))
    raise ImportError("the next hook's turn")


def _note_candidates(folder: str, name: str) -> None:
    stem = places.absolute(os.path.join(folder, name))
    for path in (stem + ".py", stem, os.path.join(stem, "__init__.py")):
        seen.note_path("existence", path)


def _find_spec(find_spec: Callable[..., Any], finder: FileFinder, name: str, target: object = None) -> Any:
    if not places.is_installed(finder.path):
        _note_candidates(finder.path, name.rpartition(".")[2])
    return find_spec(finder, name, target)


def _get_code(get_code: Callable[..., Any], loader: SourceFileLoader, name: str) -> Any:
    path = loader.get_filename(name)
    _note_module(path)
    with seen.unwatched():
        if places.is_installed(path):
            return get_code(loader, name)
        return bytecode.load(loader, path, keep=not seen.is_temporary(path))


def _create_native_module(create: Callable[..., Any], loader: ExtensionFileLoader, spec: ModuleSpec) -> Any:
    _note_module(loader.path)
    package = spec.name.partition(".")[0]
    is_compiled_python = package.endswith("__mypyc")
    if not (places.is_standard_library(loader.path) or package in _ONLY_COMPUTE or is_compiled_python):
        seen.unknowable(f"the native code of {package}")
    return create(loader, spec)
