"""The parent: an interpreter that imports kadet once, and forks a child for each target.

It never runs the project's code, so each child starts from the same state.
parent_linux.go is the other half.
"""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import socket
import threading
from typing import NoReturn

from . import channel

# purser passes this socket at the start. Each message carries the arguments of _become_child.
_requests = socket.socket(fileno=3)


def prepare(kadet_file: str) -> None:
    """Imports what children share. If this fails, purser starts whole interpreters instead."""
    import kadet

    from . import chart, targets  # noqa: F401

    if kadet.__file__ != kadet_file:
        raise ImportError("the components bring their own kadet")
    if threading.active_count() > 1:
        raise RuntimeError("a process with threads cannot fork safely")
    # A child's collector would otherwise walk, and so copy, all of these objects.
    gc.freeze()


def serve() -> None:
    """Forks until purser hangs up. It returns in each child, which thereby tells purser that it is ready."""
    while descriptors := socket.recv_fds(_requests, 1, 4)[1]:
        if os.fork() == 0:
            _become_child(*descriptors)
            return
        for descriptor in descriptors:
            os.close(descriptor)
        _reap(os.WNOHANG)
    _reap(0)
    os._exit(0)


def _reap(options: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _become_child(stdin: int, stdout: int, control: int, stderr: int) -> None:
    _requests.close()
    os.setpgid(0, 0)
    channel.reconnect(stdin, stdout, stderr)
    if child := os.fork():
        _watch(child, control)
    os.close(control)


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
