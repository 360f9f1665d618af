"""Serves a repository's resolvers.py to purser, one line of JSON a message. wire.go is the other half.

The tree stays in purser. A resolver gets handles to it, under the names of OmegaConf's classes.
"""

from __future__ import annotations

import importlib.util
import inspect
import json
import os
import site
import sys
import sysconfig
import tempfile
import traceback
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable, NoReturn

Message = dict[str, Any]

MAX_PRINTED = 32 << 10
PLACES = ("_root_", "_parent_", "_node_")
UNTRACKED = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "socket.connect")


class OmegaConfBaseException(Exception):
    """An error of purser's, which it reports as its own if no resolver catches it."""

    fault = 0

    def __str__(self) -> str:
        return str(self.args[0])


class AbsentKeyError(OmegaConfBaseException, KeyError, IndexError):
    """A key that is absent or holds ???."""


class AbsentAttributeError(OmegaConfBaseException, AttributeError):
    """The same, when it is asked for as an attribute."""


class Node:
    def __init__(self, channel: Channel, number: str) -> None:
        self.__dict__.update(_channel=channel, _number=number)

    def _ask(self, op: str, *args: object) -> Any:
        return self.__dict__["_channel"].ask(op, self, *args)[0]

    def _key(self) -> Any:
        return self._ask("key")

    def _get_parent(self) -> Any:
        return self._ask("parent")

    def _get_root(self) -> Any:
        parent = self._get_parent()
        return self if parent is None else parent._get_root()

    def _get_full_key(self, key: object = None) -> str:
        full: str = self._ask("full_key")
        if key is None or key == "":
            return full
        if isinstance(self, ListConfig):
            return f"{full}[{key}]"
        return f"{full}.{key}" if full else str(key)

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("a resolver cannot change the inventory: return a value, or use ${write:TO,FROM}")

    __setattr__ = __delattr__ = __setitem__ = __delitem__ = _refuse

    def __deepcopy__(self, _: object) -> Node:
        return self

    def __str__(self) -> str:
        return str(self._ask("stored"))

    __repr__ = __str__


class Container(Node):
    def __len__(self) -> int:
        length: int = self._ask("len")
        return length

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (Container, dict, list, tuple)) and self._ask("equal", other)

    def __hash__(self) -> int:
        return hash(str(self))

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self._ask("child", key)
        except AbsentKeyError:
            return default


class DictConfig(Container, Mapping[Any, Any]):
    update = setdefault = pop = clear = Node._refuse

    def __getitem__(self, key: Any) -> Any:
        return self._ask("child", key)

    def __getattr__(self, key: str) -> Any:
        if key.startswith("__"):
            raise AttributeError(key)
        try:
            return self[key]
        except AbsentKeyError as absent:
            error = AbsentAttributeError(*absent.args)
            error.fault = absent.fault
            raise error from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._ask("keys"))

    def __contains__(self, key: object) -> bool:
        try:
            self[key]
        except OmegaConfBaseException as error:
            return not isinstance(error, AbsentKeyError)
        return True


class ListConfig(Container, Sequence[Any]):
    append = extend = insert = pop = remove = sort = clear = Node._refuse

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        return self._ask("child", index)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __add__(self, other: Sequence[Any]) -> Any:
        return self._ask("add", other if isinstance(other, ListConfig) else list(other))

    def __radd__(self, other: Sequence[Any]) -> Any:
        return self.__dict__["_channel"].ask("add", list(other), self)[0]


class OmegaConf:
    """Stands in for the class of that name, whose methods are static."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def is_config(self, obj: object) -> bool:
        return isinstance(obj, Container)

    def is_dict(self, obj: object) -> bool:
        return isinstance(obj, DictConfig)

    def is_list(self, obj: object) -> bool:
        return isinstance(obj, ListConfig)

    def create(self, obj: object = "") -> Any:
        return self._channel.ask("create", obj)[0]

    def merge(self, first: object, *others: object) -> Any:
        return self._channel.ask("merge", first, *others)[0]

    def register_new_resolver(self, name: str, resolver: Callable[..., Any], **_: object) -> None:
        self._channel.resolvers[name] = resolver

    def to_container(self, cfg: Container, *, resolve: bool = False) -> Any:
        return self._checked(cfg)._ask("resolved" if resolve else "stored")

    def select(self, cfg: Container, key: str, *, default: object = None) -> Any:
        return next(iter(self._channel.ask("select", self._checked(cfg), key)), default)

    def _checked(self, cfg: object) -> Container:
        if not isinstance(cfg, Container):
            raise ValueError(f"expected a mapping or list of the inventory, got {type(cfg).__name__}")
        return cfg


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


class Observer:
    """Notes the files that resolvers read, and what they print."""

    def __init__(self) -> None:
        folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
        self._installed = tuple(os.path.join(folder, "") for folder in [*folders, site.getusersitepackages()])
        self._seen: set[tuple[str, str]] = set()
        self._news: Message = {}
        self._output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lasts as long as the process
        os.dup2(self._output.fileno(), 1)
        os.dup2(self._output.fileno(), 2)
        sys.addaudithook(self._audit)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in UNTRACKED:
            self._news["untracked"] = True
        elif event == "open":
            self._note("opened", args[0])
        elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(1).f_code.co_filename:
            self._note("listed", args[0] or ".")

    def _note(self, kind: str, name: Any) -> None:
        if isinstance(name, int):
            return
        path = os.path.abspath(os.fsdecode(name))
        if path.endswith(".pyc"):
            path = importlib.util.source_from_cache(path) if "__pycache__" in path else path
        if (kind, path) not in self._seen and not path.startswith(self._installed):
            self._seen.add((kind, path))
            self._news.setdefault(kind, []).append(path)

    def take(self) -> Message:
        news, self._news = self._news, {}
        if self._output.tell():
            self._output.seek(0)
            news["printed"] = self._output.read(MAX_PRINTED).decode(errors="replace").rstrip()
            self._output.seek(0)
            self._output.truncate()
        return news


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
