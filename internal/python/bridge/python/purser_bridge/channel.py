"""The conversation with purser: one JSON message a line, in both directions.

A message is {"call": NAME, "args": [...]}, {"result": VALUE} or {"error": {...}}.
Either side may make calls of its own before it answers one.
"""

from __future__ import annotations

import io
import os
import sys
import threading
from typing import Any, Callable

from kapitan.errors import CompileError

from . import wire

GREETING = b"\npurser bridge ready\n"

handlers: dict[str, Callable[..., object]] = {}

# Components print and start programs, so the pipes move away from the standard streams.
_incoming = os.fdopen(os.dup(0), "rb")
_outgoing = os.fdopen(os.dup(1), "wb")
_turn = threading.RLock()


def _nothing() -> None:
    pass


# Runs before each message, and may exchange messages of its own.
before_sending: Callable[[], None] = _nothing
_claim: Callable[[], None] | None = None


def on_claim(action: Callable[[], None] | None) -> None:
    """Says how this process, which serves no one target yet, becomes one that does. None says that it has."""
    global _claim
    _claim = action


def claim() -> None:
    """Must come before anything that can differ between targets. See fork.py."""
    if _claim:
        _claim()


def is_claimed() -> bool:
    return _claim is None


def connect() -> None:
    """Gives the standard streams to the user's code, and tells purser to begin."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    greet()


def greet() -> None:
    _send(GREETING)


def reconnect(stdin: int, stdout: int, stderr: int) -> None:
    """Moves a forked child to streams of its own. The buffers are empty, since the two sides take turns."""
    os.dup2(stdin, _incoming.fileno(), inheritable=False)
    os.dup2(stdout, _outgoing.fileno(), inheritable=False)
    os.dup2(stderr, 1)
    os.dup2(stderr, 2)
    for descriptor in (stdin, stdout, stderr):
        os.close(descriptor)


def call(name: str, *args: object, raises: type[Exception] = CompileError) -> Any:
    """Calls purser, and returns its result."""
    tagged = [wire.tag(arg) for arg in args]
    claim()
    with _turn:
        before_sending()
        return exchange(name, *tagged, raises=raises)


def exchange(name: str, *args: object, raises: type[Exception] = CompileError) -> Any:
    """Is call for arguments that are JSON data already, in a process that is claimed."""
    with _turn:
        _send(wire.dumps({"call": name, "args": args}))
        reply = serve()
    if reply is None:
        os._exit(1)  # purser is gone, and the user's code must not carry on without it.
    if "error" in reply:
        error = raises(reply["error"]["message"])
        vars(error)["purser_error"] = reply["error"]["id"]
        raise error
    return reply["result"]


def serve(line: bytes = b"") -> dict[str, Any] | None:
    """Answers line and purser's further calls until it sends a reply, which is returned, or hangs up."""
    while line := line or _incoming.readline():
        message: dict[str, Any] = wire.loads(line)
        if "call" not in message:
            return message
        answer, line = _answer(message["call"], message["args"]), b""
        claim()
        with _turn:
            before_sending()
            _send(answer)
    return None


def receive() -> bytes:
    return _incoming.readline()


def _answer(name: str, args: list[Any]) -> bytes:
    try:
        return wire.dumps({"result": wire.tag(handlers[name](*args))})
    except BaseException as error:  # sys.exit() in a component is a failure too.
        from .failure import describe

        return wire.dumps({"error": describe(error)})


def _send(data: bytes) -> None:
    _outgoing.write(data)
    _outgoing.flush()
