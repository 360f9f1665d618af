"""Turns an exception into what purser shows: a message, a position, a traceback and a hint."""

from __future__ import annotations

import os
import sys
from traceback import FrameSummary, TracebackException

from .wire import UnsupportedValueError

# The packages that kadet and its generators import under another name than pip's.
_PIP_NAMES = {"box": "python-box", "yaml": "PyYAML"}


def describe(error: BaseException) -> dict[str, object]:
    trace = TracebackException.from_exception(error)
    _hide_bridge(trace)
    file, line = _position(error, trace)
    return {
        "message": _printable(_message(error)),
        "file": _printable(file),
        "line": line,
        "traceback": _printable("".join(trace.format())) if trace.stack else "",
        "hint": _printable(_hint(error)),
        "subject": _printable(str(getattr(error, "name" if isinstance(error, ImportError) else "filename", ""))),
        "id": getattr(error, "purser_error", None),
    }


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _message(error: BaseException) -> str:
    if isinstance(error, UnsupportedValueError):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    first_line = str(text).strip().partition("\n")[0]
    return type(error).__name__ + (f": {first_line}" if first_line else "")


def _hide_bridge(trace: TracebackException | None) -> None:
    if trace is None:
        return
    hidden = ("<purser>", "<frozen importlib")
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(hidden)]
    _hide_bridge(trace.__cause__)
    _hide_bridge(trace.__context__)


def _position(error: BaseException, trace: TracebackException) -> tuple[str, int]:
    if isinstance(error, SyntaxError) and error.filename and os.path.isfile(error.filename):
        return error.filename, error.lineno or 0
    for frame in reversed(trace.stack):
        if _is_users(frame):
            return frame.filename, frame.lineno or 0
    return "", 0


def _is_users(frame: FrameSummary) -> bool:
    folders = frame.filename.split(os.sep)
    return (
        os.path.isabs(frame.filename)
        and frame.filename != getattr(sys.modules.get("kadet"), "__file__", None)
        and not frame.filename.startswith(os.path.dirname(os.__file__) + os.sep)
        and "site-packages" not in folders
        and "dist-packages" not in folders
    )


def _hint(error: BaseException) -> str:
    if isinstance(error, UnsupportedValueError):
        return "convert it to a string, number, boolean, date, list or dict"
    if not isinstance(error, ImportError) or not error.name:
        return ""
    package = error.name.partition(".")[0]
    if package == "kapitan":
        return "purser provides only the part of the kapitan package that docs/kadet.md lists"
    is_missing = isinstance(error, ModuleNotFoundError) and package == error.name
    if not is_missing or package.startswith("kadet_component_"):
        return ""
    name = _PIP_NAMES.get(package, package)
    command = f"{sys.executable} -m pip install {name}"
    what = "it" if package == "kadet" or package in _PIP_NAMES else "the package that provides it, which may be"
    return f"list it in the python-requirements of .kapitan and pass --fetch, or install {what}: {command}"
