"""Keeps the bytecode of the project's modules in purser's cache folder, never in the project.

An entry is valid for the source with its hash. Python's own go by the time in whole seconds, which misses a quick edit.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from types import CodeType

from . import target


def load(loader: SourceFileLoader, path: str, *, keep: bool) -> CodeType:
    source = loader.get_data(path)
    folder = target.project.bytecode_folder
    if not (keep and folder) or target.may_be_output(path):  # Output can hold secrets.
        return loader.source_to_code(source, path)
    # source_hash also covers the version of the bytecode.
    entry = os.path.join(folder, source_hash(os.fsencode(f"{sys.flags.optimize} {path}")).hex())
    header = source_hash(source)
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError), open(entry, "rb") as file:
        if file.read(len(header)) == header:
            code: CodeType = marshal.loads(file.read())
            return code
    code = loader.source_to_code(source, path)
    with contextlib.suppress(OSError):
        _store(entry, header + marshal.dumps(code))
    return code


def _store(entry: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(entry), 0o700, exist_ok=True)
    draft = f"{entry}.{os.getpid()}"
    with open(draft, "wb") as file:
        file.write(data)
    os.replace(draft, entry)
