"""Whose a path or a piece of running code is: the installation's, or the project's."""

from __future__ import annotations

import contextlib
import os
import site
import sys
from collections.abc import Iterator
from types import FrameType

_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def _holds_installed_code(folder: str) -> bool:
    beside_standard_library = os.path.dirname(folder) == os.path.dirname(_STANDARD_LIBRARY)
    return beside_standard_library or os.path.basename(folder) in (*_PACKAGE_FOLDERS, "lib-dynload")


# Other entries of sys.path, such as those of PYTHONPATH, hold code that people edit.
INSTALLED_FOLDERS = [path for path in (*sys.path, site.USER_SITE) if path and _holds_installed_code(path)]
_INSTALLED = tuple(folder + os.sep for folder in INSTALLED_FOLDERS)


def is_installed(path: str) -> bool:
    return (path + os.sep).startswith(_INSTALLED)


def is_standard_library(path: str) -> bool:
    return is_installed(path) and not any(folder in path for folder in _PACKAGE_FOLDERS)


def is_within(path: str, folder: str) -> bool:
    return (os.path.normpath(path) + os.sep).startswith(folder + os.sep)


def absolute(path: str | bytes | os.PathLike[str]) -> str:
    """Unlike abspath, this keeps the meaning of link/../x."""
    name = os.fsdecode(path)
    with contextlib.suppress(OSError):  # The working folder may be gone.
        return name if os.path.isabs(name) else os.path.join(os.getcwd(), name)
    return name


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if not frame.f_code.co_filename.startswith("<purser>"):
            yield frame
        frame = frame.f_back


def caller(*, behind: str = "") -> str:
    """Returns the package that called the observed function, looking past the one named behind."""
    packages = (str(frame.f_globals.get("__name__")).partition(".")[0] for frame in _frames())
    return next((package for package in packages if package != behind), "")


def is_called_by_library() -> bool:
    return is_installed(next(_frames()).f_code.co_filename)


def is_importing_known_library() -> bool:
    """Reports whether the innermost import under way is one whose look at the system leaves no trace in output."""
    for frame in _frames():
        file = frame.f_code.co_filename
        if frame.f_code.co_name == "<module>" and file != "<string>":
            is_known = str(frame.f_globals.get("__name__")).partition(".")[0] in ("dateutil", "urllib3")
            return is_known or is_standard_library(file) or file.startswith("<frozen ")
    return False
