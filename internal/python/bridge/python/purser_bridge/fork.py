"""Shares one start of Python, and as much of each import as can be shared, between targets.

The parent imports kadet and runs none of the project's code. For each different first call it forks a
template, which begins to answer it. When that first needs its target, talks to purser or reaches outside
itself, it stops there and forks a child for each target, which goes on from that point. So all that is
shared is what would have been the same for every target. parent_linux.go is the other half.
"""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import socket
import threading
from collections.abc import Iterator
from functools import partial
from typing import NoReturn

from . import channel, wire
from .observe import effects, seen

# Each holds memory, so a repository with a component for every target keeps only the latest.
_MAX_TEMPLATES = 16
_MAX_REQUEST = 1 << 17


def serve() -> bytes:
    """Forks until purser hangs up. It returns only in a new process, with the call for that to answer."""
    channel.on_claim(lambda: None)
    templates: dict[bytes, socket.socket] = {}
    with seen.unwatched():
        connection = socket.socket(fileno=3)
    for request, descriptors in _requests(connection):
        is_shared, call = request.startswith(b"S"), request[1:]
        if wire.loads(call)["call"] == "run_component":
            _import_kadet()
        with seen.unwatched():
            if is_shared and call not in templates and (requests := _fork_template(templates, call)):
                _close(*descriptors)
                _become_template(requests)
                return call
            if is_shared and _pass_on(templates, call, descriptors):
                continue
            if os.fork() == 0:
                _hang_up(templates)
                _become_child(*descriptors)
                channel.on_claim(None)
                return call
    _hang_up(templates)
    return _exit_after_children()


def _import_kadet() -> None:
    with contextlib.suppress(Exception):  # A component that needs it meets the error itself.
        from . import chart, targets  # noqa: F401
    if threading.active_count() > 1:
        os._exit(1)  # It cannot fork safely, and purser starts whole interpreters instead.


def _requests(connection: socket.socket) -> Iterator[tuple[bytes, list[int]]]:
    """Yields each request with the arguments of _become_child. A process that leaves the loop hangs up."""
    with connection:
        while True:
            request, descriptors, *_ = socket.recv_fds(connection, _MAX_REQUEST, 4)
            if not descriptors:
                return
            gc.freeze()  # A child's collector would otherwise walk, and so copy, all objects.
            yield request, descriptors
            _close(*descriptors)
            _reap(os.WNOHANG)


def _fork_template(templates: dict[bytes, socket.socket], call: bytes) -> socket.socket | None:
    """Returns the template's end of their connection in the template, and None in the parent."""
    if len(templates) == _MAX_TEMPLATES:
        templates.pop(next(iter(templates))).close()
    templates[call], theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    gc.freeze()
    if os.fork():
        theirs.close()
        return None
    _hang_up(templates)
    return theirs


def _pass_on(templates: dict[bytes, socket.socket], call: bytes, descriptors: list[int]) -> bool:
    templates[call] = templates.pop(call)  # It is now the latest.
    try:
        socket.send_fds(templates[call], [b"."], descriptors)
    except OSError:
        return False  # It has given up.
    return True


def _become_template(requests: socket.socket) -> None:
    import tempfile  # Not every build has os.memfd_create.

    with tempfile.TemporaryFile() as file:
        printed = os.dup(file.fileno())
    os.dup2(printed, 1)
    os.dup2(printed, 2)
    channel.on_claim(partial(_fork_targets, requests, printed, _open_files()))


def _fork_targets(requests: socket.socket, printed: int, open_at_start: set[str]) -> None:
    """Returns in each target's child. If the template gives up, purser asks for children without one."""
    with seen.unwatched():
        # Children would share the position in a file that the project left open.
        if _open_files() <= open_at_start and not _has_threads():
            for _, descriptors in _requests(requests):
                if seen.is_outdated():
                    _close(*descriptors)
                    break
                if os.fork() == 0:
                    _become_child(*descriptors)
                    os.write(2, os.pread(printed, os.fstat(printed).st_size, 0))
                    os.close(printed)
                    channel.on_claim(None)
                    return
        requests.close()
        _exit_after_children()


def _hang_up(templates: dict[bytes, socket.socket]) -> None:
    for template in templates.values():
        template.close()


def _has_threads() -> bool:
    """A fork takes none along, and a library that is starting one may hold a lock that the fork waits for."""
    return effects.has_library_thread() or len(os.listdir("/proc/self/task")) > 1


def _open_files() -> set[str]:
    files = set()
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # The listing's own is gone.
            files.add(descriptor + os.readlink("/proc/self/fd/" + descriptor))
    return files


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def _reap(options: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _exit_after_children() -> NoReturn:
    _reap(0)
    os._exit(0)


def _become_child(stdin: int, stdout: int, control: int, stderr: int) -> None:
    os.setpgid(0, 0)
    channel.reconnect(stdin, stdout, stderr)
    if child := os.fork():
        _watch(child, control)
    os.close(control)
    channel.greet()


def _watch(child: int, control: int) -> NoReturn:
    """Does for purser what only a parent process can: it reports the child's exit, or kills it."""

    def kill_on_request() -> None:
        os.read(control, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=kill_on_request).start()
    try:
        os.write(control, str(os.waitpid(child, 0)[1]).encode())
    finally:
        os._exit(0)
