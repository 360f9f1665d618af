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
    folder = target.project.published
    if not (folder and isinstance(path, (str, os.PathLike)) and seen.is_watching()) or seen.has_had_effect():
        return False
    name, pending = places.absolute(path), target.project.pending
    return places.is_within(name, folder) or (
        bool(pending) and places.is_within(name, pending) and not places.is_installed(name)
    )


def _stand_in(path: Any, *, for_content: bool = False) -> Any:
    absolute = os.path.normpath(places.absolute(path))
    found = channel.call("upcoming_path", absolute, for_content)
    return path if found == absolute else found


def _open(open_file: Callable[..., Any], /, file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
    if is_output(file) and set(mode) <= set("rbt"):
        if places.is_within(places.absolute(file), target.project.published):
            seen.note_path("content", places.absolute(file))
        file = _stand_in(file, for_content=True)
    return open_file(file, mode, *args, **keywords)


def _look(look: Callable[..., Any], /, path: Any, *args: Any, **keywords: Any) -> Any:
    return look(_stand_in(path) if is_output(path) else path, *args, **keywords)


def names(listdir: Callable[..., list[str]], folder: Any) -> list[str]:
    """Is listdir for a folder of compiled/."""
    listdir(_stand_in(folder))  # It raises for what is no folder.
    return list(set(channel.call("upcoming_names", os.path.normpath(places.absolute(folder)))))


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
