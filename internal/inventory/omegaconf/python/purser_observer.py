"""Tells purser what a call did besides returning a value."""

from __future__ import annotations

import importlib.util
import os
import site
import sys
import sysconfig
import tempfile
from typing import Any

Message = dict[str, Any]

MAX_PRINTED = 32 << 10
UNTRACKED = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "socket.connect")


class Observer:
    """Notes the files that resolvers read, and what they print."""

    def __init__(self) -> None:
        folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
        self._installed = tuple(os.path.join(folder, "") for folder in [*folders, site.getusersitepackages()])
        self._seen: set[tuple[str, str]] = set()
        self._news: Message = {}
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lasts as long as the process
        os.dup2(self._output.fileno(), 1)
        os.dup2(self._output.fileno(), 2)
        sys.addaudithook(self._audit)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in UNTRACKED:
            self._news["untracked"] = True
        elif event == "open":
            self._note("opened", args[0])
        elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(1).f_code.co_filename:
            self._note("listed", args[0] or ".")

    def _note(self, kind: str, name: Any) -> None:
        if isinstance(name, int):
            return
        path = os.path.abspath(os.fsdecode(name))
        if path.endswith(".pyc"):
            path = importlib.util.source_from_cache(path) if "__pycache__" in path else path
        if (kind, path) not in self._seen and not path.startswith(self._installed):
            self._seen.add((kind, path))
            self._news.setdefault(kind, []).append(path)

    def take(self) -> Message:
        news, self._news = self._news, {}
        if self._output.tell():
            self._output.seek(0)
            news["printed"] = self._output.read(MAX_PRINTED).decode(errors="replace").rstrip()
            self._output.seek(0)
            self._output.truncate()
        return news
