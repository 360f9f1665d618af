"""Shows what this run has made for compiled/ or the project, and not put there.

A read in compiled/ still counts as one of the disk, so purser runs the step again once that is up to date.
"""

from __future__ import annotations

import builtins
import io
import os
from typing import Any, Callable

from .. import channel, target
from . import places, seen
from .replace import replace


def observe() -> None:
    replace(builtins, "open", _open)
    setattr(io, "open", builtins.open)  # noqa: B010
    for name in ("stat", "lstat", "listxattr", "getxattr"):
        replace(os, name, _look)


def is_output(path: object) -> bool:
    """Is false once the code may have changed compiled/ itself."""
    if not (isinstance(path, (str, os.PathLike)) and seen.is_watching()) or seen.has_had_effect():
        return False
    return _is_in(target.project.published, path) or (
        _is_in(target.project.pending, path) and not places.is_installed(places.absolute(path))
    )


def _is_in(folders: list[str], path: Any) -> bool:
    return any(places.is_within(_plain(path), folder) for folder in folders)


def _plain(path: Any) -> str:
    """Returns an absolute path without "..", which leads up from where a link before it points."""
    parts = places.absolute(path).split(os.sep)
    with seen.unwatched():
        while os.pardir in parts:
            at = parts.index(os.pardir)
            before = os.sep.join(parts[:at]) or os.sep
            above = os.path.dirname(os.path.realpath(before) if os.path.islink(before) else os.path.normpath(before))
            parts[: at + 1] = above.rstrip(os.sep).split(os.sep)
    return os.path.normpath(os.sep.join(parts) or os.sep)


def _stand_in(path: Any, *, for_content: bool = False) -> Any:
    absolute = _plain(path)
    found = channel.call("upcoming_path", absolute, for_content)
    return path if found == absolute else found


def _open(open_file: Callable[..., Any], /, file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
    if is_output(file) and set(mode) <= set("rbt"):
        if _is_in(target.project.published, file):
            seen.note_path("content", places.absolute(file))
        file = _stand_in(file, for_content=True)
    return open_file(file, mode, *args, **keywords)


def _look(look: Callable[..., Any], /, path: Any, *args: Any, **keywords: Any) -> Any:
    return look(_stand_in(path) if is_output(path) else path, *args, **keywords)


def names(listdir: Callable[..., list[str]], folder: Any) -> list[str]:
    """Is listdir for a folder of compiled/."""
    listdir(_stand_in(folder))  # It raises for what is no folder.
    return list(set(channel.call("upcoming_names", _plain(folder))))


class Entry:
    """An os.DirEntry of compiled/, which the disk may lack."""

    def __init__(self, folder: Any, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def __fspath__(self) -> str:
        return self.path
