"""Serves a repository's resolvers.py to purser, one line of JSON a message. wire.go is the other half."""

from __future__ import annotations

import inspect
import json
import os
import sys
import traceback
import types
from typing import Any, Callable

from purser_handles import AbsentKeyError, Container, DictConfig, ListConfig, Node, OmegaConf, OmegaConfBaseException
from purser_observer import Message, Observer

PLACES = ("_root_", "_parent_", "_node_")


def encode(value: object) -> Message:
    if isinstance(value, Node):
        return {"type": "handle", "text": value.__dict__["_number"]}
    if isinstance(value, dict):
        if not all(isinstance(key, (str, int, float, bytes)) for key in value):
            raise TypeError("a key of the result is not a string or a number")
        return {"type": "dict", "items": [encode(part) for item in value.items() for part in item]}
    if isinstance(value, (list, tuple)):
        return {"type": "list", "items": [encode(item) for item in value]}
    if isinstance(value, bytes):
        return {"type": "bytes", "text": value.hex()}
    if isinstance(value, str):
        return {"type": "str", "text": value}
    for kind in (bool, int, float):
        if isinstance(value, kind):
            return {"type": kind.__name__, "text": repr(kind(value))}
    if value is not None:
        raise TypeError(f"the inventory cannot hold a value of type {type(value).__name__}")
    return {"type": "None"}


class Channel:
    def __init__(self) -> None:
        self.resolvers: dict[str, Callable[..., Any]] = {}
        self._path = ""
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._observer = Observer()
        self._output.write(b"purser resolvers ready\n")
        self._output.flush()

    def serve(self) -> Message:
        """Runs calls until purser answers a question, and returns that answer."""
        for line in self._input:
            message: Message = json.loads(line)
            if message["op"] not in ("load", "call"):
                return message
            try:
                reply = self._load(message["text"]) if message["op"] == "load" else self._call(message)
            except (Exception, SystemExit) as error:
                reply = self._describe(error)
            self._send(reply)
        os._exit(0)

    def ask(self, op: str, *args: object) -> list[Any]:
        self._send({"op": op, "values": [encode(arg) for arg in args]})
        answer = self.serve()
        if answer["op"] == "raise":
            error = (AbsentKeyError if answer["absent"] else OmegaConfBaseException)(answer["text"])
            error.fault = answer["fault"]
            raise error
        return [self._decode(datum) for datum in answer.get("values", [])]

    def _send(self, message: Message) -> None:
        self._output.write(json.dumps({**message, **self._observer.take()}).encode() + b"\n")
        self._output.flush()

    def _load(self, path: str) -> Message:
        self._path = path
        stand_in = sys.modules["omegaconf"] = types.ModuleType("omegaconf")
        vars(stand_in).update({kind.__name__: kind for kind in (Node, Container, DictConfig, ListConfig)})
        vars(stand_in).update(OmegaConf=OmegaConf(self), MISSING="???")
        sys.path[:] = [*filter(None, sys.path), os.path.dirname(path)]
        module = sys.modules["resolvers"] = types.ModuleType("resolvers")
        module.__file__ = path
        with open(path, "rb") as source:
            exec(compile(source.read(), path, "exec", dont_inherit=True), vars(module))
        passed = module.pass_resolvers()
        if not isinstance(passed, dict):
            raise TypeError(f"pass_resolvers() must return a dict, not {type(passed).__name__}")
        self.resolvers.update(passed)
        return {"op": "result", "names": [name for name in self.resolvers if isinstance(name, str)]}

    def _call(self, message: Message) -> Message:
        function = self.resolvers[message["text"]]
        values = [self._decode(datum) for datum in message["values"]]
        try:
            wanted = list(inspect.signature(function).parameters)
        except ValueError:  # some built-in functions have none
            wanted = []
        places = {name: place for name, place in zip(PLACES, values) if name in wanted}
        result = function(*values[len(PLACES) :], **places)
        if type(result) is Node:
            raise TypeError("the result is the calling value itself")
        return {"op": "result", "values": [encode(result)]}

    def _decode(self, datum: Message) -> Any:
        kind, text = datum["type"], datum["text"]
        items = [self._decode(item) for item in datum.get("items", [])]
        for handle in (Node, DictConfig, ListConfig):
            if kind == handle.__name__:
                return handle(self, text)
        if kind in ("list", "dict"):
            return items if kind == "list" else dict(zip(items[::2], items[1::2]))
        readers: dict[str, Callable[[str], object]] = {
            "None": lambda _: None,
            "bool": "True".__eq__,
            "int": int,
            "float": float,
            "bytes": bytes.fromhex,
        }
        return readers.get(kind, str)(text)

    def _describe(self, error: BaseException) -> Message:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[0] != "<"]
        lines = [frame.lineno for frame in frames if frame.filename == self._path]
        if isinstance(error, SyntaxError) and error.filename == self._path:
            lines.append(error.lineno)
        trace = [f"{os.path.relpath(frame.filename)}:{frame.lineno}: in {frame.name}" for frame in frames]
        return {
            "op": "raise",
            "text": f"{type(error).__name__}: {error}".splitlines()[0],
            "trace": "\n".join(trace[-20:]),
            "line": lines[-1] if lines else 0,
            "fault": error.fault if isinstance(error, OmegaConfBaseException) else 0,
        }


if __name__ == "__main__":
    Channel().serve()
