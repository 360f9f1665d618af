"""What was read and is not reported yet. input/pycode is the other half."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Literal

from .. import channel
from . import places

Kind = Literal[
    "content",
    "existence",
    "size",
    "link",
    "listing",
    "matches",
    "below",
    "installed",
    "variable",
    "target",
    "volatile",
    "unknown",
]

_known: set[tuple[Kind, str]] = set()
# Each with its stamp from before the read.
_unreported: dict[tuple[Kind, str], object] = {}
_effects: list[str] = []
# What this process made follows from what else it read: temporary files and folders, and this step's output.
temporary: set[str] = set()
written: set[str] = set()

_stat, _readlink = os.stat, os.readlink


class _Thread(threading.local):
    is_watched = True


_thread = _Thread()


def is_watching() -> bool:
    return _thread.is_watched


def stop() -> None:
    """Ends the watch in every thread, once nobody listens."""
    _Thread.is_watched = _thread.is_watched = False


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """Hides the bridge's own doings."""
    before, _thread.is_watched = _thread.is_watched, False
    try:
        yield
    finally:
        _thread.is_watched = before


def note(kind: Kind, name: str) -> None:
    """Records a read that is about to happen."""
    if (kind, name) not in _known and _thread.is_watched:
        _known.add((kind, name))
        _unreported.setdefault((kind, name), _stamp(kind, name))


def note_path(kind: Kind, path: str) -> None:
    if kind == "listing":
        path = path.rstrip(os.sep) or path
    if places.is_installed(path):
        note("installed", path)
    elif path not in written and not is_temporary(path):
        note(kind, path)


def is_temporary(path: str) -> bool:
    return any(places.is_within(path, own) for own in tuple(temporary))


def volatile(what: str) -> None:
    """Records a read that nothing can repeat, such as "the clock". Each target makes its own."""
    if _thread.is_watched:
        channel.claim()
        note("volatile", what)


def unknowable(what: str) -> None:
    """Records something that may read any file unseen."""
    if _thread.is_watched:
        channel.claim()
        note("unknown", what)


def effect(what: str) -> None:
    """Asks purser before something that reaches outside the step, such as "a child process"."""
    unknowable(what)
    if channel.is_claimed():
        _effects.append(what)
        report()


def has_had_effect() -> bool:
    return bool(_effects)


def lend(path: str) -> str:
    """Returns the absolute path of a file for purser to read, which remembers no temporary file."""
    if is_temporary(path := os.path.abspath(path)):
        effect("a temporary file")
    return path


def begin_step() -> None:
    """Lets a path be reported again, since the steps between may have changed it."""
    _known.difference_update([read for read in _known if read[0] != "installed"])
    written.clear()


def report() -> None:
    """Tells purser, which then looks at the same things. What changed in between, it cannot vouch for."""
    if _effects:
        channel.exchange("untracked", _effects[0])
    reads = _unreported.copy()
    if not reads:
        return
    for read in reads:
        _unreported.pop(read, None)
    channel.exchange("depend", [(kind, name) if _is_text(name) else _UNNAMEABLE for kind, name in reads])
    if _differ(reads):
        channel.exchange("depend", [("unknown", "a file that changed while Python read it")])


_UNNAMEABLE = ("unknown", "a name that is not UTF-8")


def _is_text(name: str) -> bool:
    return name.isascii() or name.encode(errors="ignore").decode() == name


def is_outdated() -> bool:
    """Reports whether something that was read has changed since."""
    return _differ(_unreported)


def _differ(reads: dict[tuple[Kind, str], object]) -> bool:
    return any(stamp != _stamp(*read) for read, stamp in reads.items())


def _stamp(kind: Kind, name: str) -> object:
    if kind in ("installed", "variable", "target", "volatile", "unknown"):
        return None
    if kind == "matches":
        with unwatched():
            return sys.modules["glob"].glob(name)
    try:
        if kind == "link":
            return _readlink(name)
        status = _stat(name)
    except (OSError, ValueError):
        return None
    return (
        status.st_mode
        if kind == "existence"
        else (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    )
