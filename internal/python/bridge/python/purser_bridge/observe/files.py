"""Tests for a file, sizes, links, listings and globs."""

from __future__ import annotations

import genericpath
import os
import sys
from collections.abc import Iterator
from typing import Any, Callable

from .. import libraries, target
from . import places, seen, upcoming
from .replace import replace

# These look at a file's time to keep a cache fresh or to copy it, and output has no times.
_TIME_IS_HARMLESS = {"importlib", "importlib_metadata", "linecache", "shutil", "jinja2", "filecmp"}


def observe() -> None:
    replace(os, "stat", _stat)
    replace(os, "lstat", lambda lstat, path, **keywords: _status(lstat(_note_link(path, keywords), **keywords), path))
    replace(os, "fstat", lambda fstat, descriptor: _status(fstat(descriptor), descriptor))
    replace(os, "readlink", lambda readlink, path, **keywords: readlink(_note_link(path, keywords), **keywords))
    replace(os, "access", _access)
    replace(os, "open", _open)
    replace(os, "listdir", _listdir)
    replace(os, "scandir", _scandir)
    for name in ("exists", "lexists", "isfile", "isdir", "islink"):  # On Windows these bypass os.stat.
        setattr(os.path, name, getattr(genericpath, name, getattr(os.path, name)))
    libraries.on_import("glob", lambda glob: replace(glob, "glob", _glob))
    for name in ("pathlib", "glob"):
        if name in sys.modules:
            _update_classes(sys.modules[name])


def _update_classes(module: object) -> None:
    """An editable install imports these before purser starts, and their classes keep the functions of os."""
    for cls in vars(module).values():
        for name, item in vars(cls).copy().items() if isinstance(cls, type) else ():
            function = getattr(item, "__func__", item)
            if getattr(function, "__module__", None) == os.name and hasattr(os, function.__name__):
                setattr(cls, name, staticmethod(getattr(os, function.__name__)))


def note(kind: seen.Kind, path: Any, dir_fd: int | None = None) -> None:
    if not seen.is_watching() or not isinstance(path, (str, bytes, os.PathLike, int)):
        return
    if dir_fd is not None or (isinstance(path, int) and kind == "listing"):
        note_descriptor()
    elif not isinstance(path, int):
        seen.note_path(kind, places.absolute(path))


def note_descriptor() -> None:
    if places.caller() != "shutil":  # rmtree has an audit event that names its folder.
        seen.unknowable("a folder that is known by its descriptor")


def _note_link(path: Any, keywords: dict[str, Any]) -> Any:
    note("link", path, keywords.get("dir_fd"))
    note("existence", path, keywords.get("dir_fd"))
    return path


def _stat(stat: Callable[..., os.stat_result], path: Any, **keywords: Any) -> Any:
    if keywords.get("follow_symlinks", True):
        note("existence", path, keywords.get("dir_fd"))
    else:
        _note_link(path, keywords)
    return _status(stat(path, **keywords), path)


def _access(access: Callable[..., bool], path: Any, mode: int, **keywords: Any) -> bool:
    note("existence", path, keywords.get("dir_fd"))
    return access(path, mode, **keywords)


def _open(open_file: Callable[..., int], *args: Any, **keywords: Any) -> int:
    if keywords.get("dir_fd") is None or not seen.is_watching():
        return open_file(*args, **keywords)
    note_descriptor()
    with seen.unwatched():  # The audit event would give the path without its folder.
        return open_file(*args, **keywords)


def _status(status: os.stat_result, path: Any) -> Any:
    if not seen.is_watching():
        return status
    return Status(status, path if isinstance(path, int) else places.absolute(path))


class Status:
    """A stat_result that tells which of its fields are used. Most callers only want the type."""

    def __init__(self, status: os.stat_result, path: str | int) -> None:
        self._status, self._path = status, path

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return os.stat_result

    def __getattr__(self, field: str) -> Any:
        if field == "st_size":
            note("size", self._path)
        elif field == "st_ino" and isinstance(self._path, str):
            os.path.realpath(self._path)  # This notes each link that decides which file it is.
        elif "time" in field and not self._is_time_harmless():
            seen.volatile("the time of a file")
        return getattr(self._status, field)

    def _is_time_harmless(self) -> bool:
        is_installed = isinstance(self._path, str) and places.is_installed(self._path)
        return is_installed or places.caller(behind="genericpath") in _TIME_IS_HARMLESS

    def __getitem__(self, index: Any) -> Any:
        fields = ("st_mode", "st_ino", "st_dev", "st_nlink", "st_uid", "st_gid", "st_size", *["st_mtime"] * 3)
        for field in fields[index] if isinstance(index, slice) else [fields[index]]:
            getattr(self, field)
        return self._status[index]

    def __len__(self) -> int:
        return len(self._status)

    def __eq__(self, other: object) -> bool:
        return bool(self[:] == other)

    def __repr__(self) -> str:
        return repr(os.stat_result(self[:]))


def _note_listing(path: Any) -> None:
    if places.caller() in ("importlib", "importlib_metadata") and isinstance(path, str):
        # A search for installed distributions, which pydantic makes in every folder of sys.path.
        import glob

        if not places.is_installed(places.absolute(path)):
            seen.note("matches", os.path.join(glob.escape(places.absolute(path)), "*.*-info"))
            return
    note("listing", "." if path is None else path)


def _listdir(listdir: Callable[..., list[str]], path: Any = None) -> list[str]:
    """Sorts, as _scandir does: the disk's order can change while the names stay."""
    _note_listing(path)
    return sorted(upcoming.names(listdir, path) if upcoming.is_output(path) else listdir(path))


def _scandir(scandir: Callable[..., Any], path: Any = None) -> Entries:
    if upcoming.is_output(path):
        return Entries(upcoming.Entry(path, name) for name in os.listdir(path))
    _note_listing(path)
    with scandir(path) as entries:
        return Entries(map(Entry, sorted(entries, key=lambda entry: entry.name)))


class Entries:
    """What os.scandir returns."""

    def __init__(self, entries: Iterator[Entry | upcoming.Entry]) -> None:
        self._entries = entries

    def __iter__(self) -> Entries:
        return self

    def __next__(self) -> Entry | upcoming.Entry:
        return next(self._entries)

    __enter__ = __iter__

    def close(self, *_: object) -> None:
        self._entries = iter(())

    __exit__ = close


class Entry:
    """An os.DirEntry. The listing tells its name and type, but not what a link leads to."""

    def __init__(self, entry: os.DirEntry[str]) -> None:
        self._entry = entry

    def __getattr__(self, name: str) -> Any:
        if name in ("is_dir", "is_file") and self._entry.is_symlink():
            note("existence", self._entry.path)
        return getattr(self._entry, name)

    def __fspath__(self) -> str:
        return self._entry.path

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        note("existence", self._entry.path)
        return _status(self._entry.stat(follow_symlinks=follow_symlinks), self._entry.path)


def _glob(glob: Callable[..., list[str]], pathname: Any, **keywords: Any) -> list[str]:
    """A plain pattern depends on its matches alone. Any other depends on the folders that it lists."""
    is_plain = isinstance(pathname, str) and not any(keywords.values()) and not target.project.pending
    if not is_plain or places.is_installed(pathname) or upcoming.is_output(pathname) or not seen.is_watching():
        return glob(pathname, **keywords)
    from glob import escape

    seen.note_path("matches", pathname if os.path.isabs(pathname) else os.path.join(escape(os.getcwd()), pathname))
    with seen.unwatched():
        return glob(pathname)
