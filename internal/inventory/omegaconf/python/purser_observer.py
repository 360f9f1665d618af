"""Tells purser what a call did besides returning a value."""

from __future__ import annotations

import contextlib
import genericpath
import importlib.util
import os
import site
import sys
import sysconfig
import tempfile
from importlib.machinery import ExtensionFileLoader, FileFinder, ModuleSpec
from typing import Any, Callable

Message = dict[str, Any]

MAX_PRINTED = 32 << 10
UNTRACKED = {
    *("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"),
    *("socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo", "socket.gethostbyname"),
    *("sqlite3.connect", "ctypes.dlsym"),
}
# Native code is out of sight, so only the packages that are known to do nothing but compute are trusted.
ONLY_COMPUTE = {"yaml", "_yaml", "ruamel", "_ruamel_yaml", "markupsafe", "regex", "pydantic_core", "box", "tomli"}


class Test:
    """Stands in for a function of os that has no audit event. Like that, it does not become a method."""

    def __init__(self, function: Callable[..., Any], note: Callable[[Any], None]) -> None:
        self._function, self._note, self.__name__ = function, note, function.__name__
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if function in able:
                able.add(self)

    def __call__(self, path: Any, *args: Any, **keywords: Any) -> Any:
        if isinstance(path, (str, bytes, os.PathLike)) and keywords.get("dir_fd") is None:
            self._note(path)
        return self._function(path, *args, **keywords)


class Observer:
    """Notes the files that resolvers read or test for, and what they print."""

    def __init__(self) -> None:
        folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
        self._installed = tuple(os.path.join(folder, "") for folder in [*folders, site.getusersitepackages()])
        self._seen: set[tuple[str, str]] = set()
        self._news: Message = {}
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lasts as long as the process
        os.dup2(self._output.fileno(), 1)
        os.dup2(self._output.fileno(), 2)
        sys.addaudithook(self._audit)
        self._observe_tests()
        self._observe_imports()

    def _observe_tests(self) -> None:
        for name in ("stat", "lstat", "access", "readlink"):
            setattr(os, name, Test(getattr(os, name), lambda path: self._note("tested", path)))
        for name in ("exists", "lexists", "isfile", "isdir", "islink"):  # On Windows these bypass os.stat.
            setattr(os.path, name, getattr(genericpath, name, getattr(os.path, name)))
        for name in ("pathlib", "glob"):  # An editable install imports these early, and they keep the functions of os.
            sys.modules.pop(name, None)

    def _observe_imports(self) -> None:
        find_spec, create_module = FileFinder.find_spec, ExtensionFileLoader.create_module

        def find(finder: FileFinder, name: str, target: Any = None) -> ModuleSpec | None:
            stem = os.path.join(finder.path, name.rpartition(".")[2])
            for path in (stem + ".py", os.path.join(stem, "__init__.py")):
                self._note("tested", path)
            return find_spec(finder, name, target)

        def create(loader: ExtensionFileLoader, spec: ModuleSpec) -> Any:
            if spec.name.partition(".")[0] not in ONLY_COMPUTE and "-packages" in loader.path:
                self._news["untracked"] = True
            return create_module(loader, spec)

        setattr(FileFinder, "find_spec", find)  # noqa: B010
        setattr(ExtensionFileLoader, "create_module", create)  # noqa: B010

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in UNTRACKED:
            self._news["untracked"] = True
        elif event == "open":
            self._note("opened", args[0])
        elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(1).f_code.co_filename:
            self._note("listed", args[0] or ".")
            if event == "os.scandir" and not isinstance(args[0], int):
                self._note_entries(os.fsdecode(args[0] or "."))

    def _note_entries(self, folder: str) -> None:
        """An os.DirEntry tells its size, and what a link leads to, unseen."""
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                self._note("tested", os.path.join(folder, name))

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
