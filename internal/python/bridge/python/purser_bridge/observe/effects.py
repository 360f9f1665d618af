"""The audit events: opened files, writes, child processes and sockets."""

from __future__ import annotations

import _thread
import os
import stat
import sys
import threading
from functools import partial
from typing import Any, Callable

from .. import channel, libraries, target
from . import files, places, seen, upcoming
from .replace import replace

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_STREAMS = (os.devnull, "/dev/stdout", "/dev/stderr")

_has_written = False
_has_library_thread = False


def has_written() -> bool:
    return _has_written


def has_library_thread() -> bool:
    return _has_library_thread


def observe() -> None:
    def on_event(event: str, args: tuple[Any, ...]) -> None:
        if event in _HANDLERS and seen.is_watching():
            _HANDLERS[event](*args)

    replace(threading.Thread, "start", _start_thread)
    replace(_thread, "start_new_thread", _start_thread)
    # multiprocessing goes straight to this, which has no event before Python 3.14.
    libraries.on_import("subprocess", lambda _: replace(sys.modules.get("_posixsubprocess"), "fork_exec", _fork_exec))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_leave_users_fork_alone)
    sys.addaudithook(on_event)


def _leave_users_fork_alone() -> None:
    """The step always runs by now, and two processes cannot share the channel."""
    if seen.is_watching():
        seen.stop()


def _start_thread(start: Callable[..., object], *args: Any) -> object:
    global _has_library_thread
    if seen.is_watching():
        _has_library_thread = _has_library_thread or places.is_called_by_library()
        channel.claim()  # A later fork would not take the thread along.
    return start(*args)


def _fork_exec(fork_exec: Callable[..., int], *args: Any) -> int:
    seen.effect("a child process")
    return fork_exec(*args)


def _open(path: Any, _mode: object, flags: int) -> None:
    if isinstance(path, int) or os.fsdecode(path) in _STREAMS:
        return
    if flags & _WRITING:
        _write("content", path)
    else:
        _read(places.absolute(path))


def _read(path: str) -> None:
    with seen.unwatched():
        mode = os.stat(path).st_mode if os.path.exists(path) else stat.S_IFREG
    if stat.S_ISDIR(mode):
        seen.note_path("existence", path)
    elif stat.S_ISREG(mode) and not path.startswith(("/proc/", "/sys/")):
        seen.note_path("content", path)
    elif not places.is_importing_known_library():
        seen.unknowable("a device or a pipe")


def _write(read_as: seen.Kind, given: Any, dir_fd: int | None = None) -> None:
    """Lets a step write its output and temporary files. Any other write must happen on every run."""
    global _has_written
    if isinstance(given, int) or places.caller() == "tempfile":
        return
    if dir_fd not in (None, -1):
        files.note_descriptor()
        return
    path = places.absolute(given)
    if seen.is_temporary(path):
        return
    channel.claim()
    _has_written = True
    if channel.is_claimed() and places.is_within(path, target.current().staging):
        seen.note_path(read_as, path)  # It may build on what an earlier step left there.
        seen.report()
        if read_as == "content":
            seen.written.add(path)
    else:
        folder = os.path.dirname(path)
        was_promised = upcoming.is_output(folder) and os.path.isdir(folder)
        seen.effect("a write outside its output")
        if was_promised:  # The code may have seen a folder that the disk lacks.
            os.makedirs(folder, exist_ok=True)


def _mkdir(path: Any, _mode: int, dir_fd: int | None) -> None:
    if not os.path.isdir(path):
        _write("existence", path, dir_fd)


def _rename(source: Any, destination: Any, source_fd: int | None, destination_fd: int | None) -> None:
    _write("below", source, source_fd)
    _write("existence", destination, destination_fd)


def _link(source: Any, destination: Any, source_fd: int | None, destination_fd: int | None) -> None:
    files.note("content", source, None if source_fd == -1 else source_fd)
    _write("existence", destination, destination_fd)


def _symlink(_source: Any, path: Any, dir_fd: int | None) -> None:
    if seen.is_temporary(places.absolute(path)):
        seen.unknowable("a link in a temporary folder")  # Reads there are not recorded.
    _write("existence", path, dir_fd)


def _change(path: Any, *rest: Any) -> None:
    """Serves the events whose last argument, if they have more than one, is dir_fd."""
    _write("existence", path, rest[-1] if rest else None)


def _temporary(path: Any) -> None:
    global _has_written
    channel.claim()
    _has_written = True
    seen.temporary.add(os.path.normpath(places.absolute(path)))


def _effect(what: str, *_: object) -> None:
    seen.effect(what)


def _effect_unless_importing(what: str, *_: object) -> None:
    """For what libraries do to learn about the system, as urllib3 binds a socket to see if there is IPv6."""
    if not places.is_importing_known_library():
        seen.effect(what)


def _each(events: str, handler: Callable[..., None]) -> dict[str, Callable[..., None]]:
    return dict.fromkeys(events.split(), handler)


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _open,
    "os.mkdir": _mkdir,
    "os.rename": _rename,
    "os.link": _link,
    "os.symlink": _symlink,
    "os.truncate": lambda path, _: _write("content", path),
    **_each("os.remove os.rmdir os.chmod os.chown os.utime shutil.rmtree", _change),
    **_each("tempfile.mkstemp tempfile.mkdtemp", _temporary),
    **_each(
        "subprocess.Popen os.system os.exec os.fork os.forkpty os.posix_spawn os.spawn os.startfile "
        "_winapi.CreateProcess",
        partial(_effect, "a child process"),
    ),
    **_each(
        "socket.connect socket.sendto socket.sendmsg socket.getaddrinfo socket.getnameinfo "
        "socket.gethostbyname socket.gethostbyaddr",
        partial(_effect, "a socket"),
    ),
    **_each("socket.__new__ socket.bind socket.gethostname", partial(_effect_unless_importing, "a socket")),
    **_each("ctypes.dlopen ctypes.dlsym", partial(_effect_unless_importing, "ctypes")),
    "sqlite3.connect": lambda database: None if database == ":memory:" else seen.effect("a database"),
}
