"""Has pydantic work out the fields of a kadet model when the class is first used.

Generators that read their target while they are imported define all their models again for every target, and
use few. There a class statement makes an empty class. On its first use pydantic's own metaclass runs, and where
that would create a class, it gets the empty one to fill. A class that could tell the difference is defined at once.
"""

from __future__ import annotations

import contextlib
import sys
import threading
from abc import ABCMeta
from functools import partial
from types import FrameType, FunctionType
from typing import Any, Callable, ForwardRef, Literal, NoReturn

import pydantic

from . import channel
from .observe import seen
from .observe.replace import replace

# Another pydantic may create its classes in another way, and is left alone until the tests have passed with it.
_TRIED_VERSIONS = {f"2.{minor}" for minor in range(10, 15)}

# Others may be hooks that expect to run with the class statement.
_PLAIN_SPECIAL_NAMES = {
    *("__module__", "__qualname__", "__doc__", "__annotations__", "__firstlineno__", "__static_attributes__"),
    *("__classcell__", "__classdictcell__", "__init__", "__repr__", "__str__", "__eq__", "__hash__", "__lt__"),
}
_KNOWN_WHILE_EMPTY = {
    *("__name__", "__qualname__", "__module__", "__class__", "__bases__"),
    *("__abstractmethods__", "__subclasses__", "__subclasshook__", "_abc_impl"),  # for isinstance
}
_COPIED_BY_SUBCLASSES = {"model_config", "model_fields", "__fields__"}

_Pydantics: Any = type(pydantic.BaseModel)
_CALL = compile("__call()", "", "eval")

_plain: set[type] = set()  # The classes whose subclasses can wait.
_waiting: dict[type, Callable[[], object]] = {}
_filling: list[type] = []


def postpone_subclasses(base: type) -> None:
    is_tried = pydantic.VERSION.rpartition(".")[0] in _TRIED_VERSIONS
    if is_tried and set(type.__subclasses__(_Pydantics)) == {_Postponing, _Filler}:
        base.__class__ = _Postponing
        _plain.add(base)
        # A metaclass of the project's would conflict with ours, and a thread could meet a half-filled class.
        _Pydantics.__init_subclass__ = classmethod(lambda _, **__: _give_up(base))
        replace(threading.Thread, "start", partial(_start_thread, base))


def _start_thread(base: type, start: Callable[..., None], thread: threading.Thread) -> None:
    if seen.is_watching():
        _give_up(base)
    start(thread)


def _give_up(cls: type) -> None:
    _plain.clear()
    _fill_subclasses(cls)
    if type(cls) is _Postponing and cls not in _waiting:
        type.__setattr__(cls, "__class__", _Pydantics)
    for subclass in type.__subclasses__(cls):
        _give_up(subclass)


def _define(metaclass: type, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> Any:
    is_plain = not options and _plain.issuperset(bases) and _is_plain(_with_annotations(namespace))
    statement = partial(_as_statement_of(sys._getframe(1)), _Pydantics.__new__)
    if is_plain and channel.is_claimed():  # What comes before is done once for all targets.
        special = {key: item for key, item in namespace.items() if key.startswith("__")}
        cls: Any = ABCMeta.__new__(metaclass, name, bases, special)
        _waiting[cls] = partial(statement, _Filler, name, bases, namespace)
    else:
        cls = statement(metaclass, name, bases, namespace, **options)
    if is_plain:
        _plain.add(cls)
    return cls


def _as_statement_of(module: FrameType) -> Callable[..., Any]:
    """Returns a way to call a function from the module's current line, for pydantic and tracebacks to see."""
    code = _CALL.replace(co_filename=module.f_code.co_filename, co_firstlineno=module.f_lineno)
    names = module.f_globals
    return lambda call, /, *args, **options: eval(code, names, {"__call": partial(call, *args, **options)})


def _with_annotations(namespace: dict[str, Any]) -> dict[str, Any]:
    """From Python 3.14 they are evaluated when they are first read, and by then a name may mean something else."""
    if "__annotate_func__" in namespace:
        with contextlib.suppress(Exception):  # pydantic copes with a name that is not defined yet.
            namespace["__annotations__"] = namespace["__annotate_func__"](1)
            del namespace["__annotate_func__"]
    return namespace


def _is_plain(namespace: dict[str, Any]) -> bool:
    annotations = namespace.get("__annotations__", {})
    for name, item in namespace.items():
        if name.startswith("__"):
            if name not in _PLAIN_SPECIAL_NAMES:
                return False
        elif name in annotations or name == "model_config":
            if hasattr(type(item), "__set_name__"):
                return False
        elif not _is_method(item):
            return False
    return not any(map(_has_quotes, annotations.values()))


def _is_method(item: object) -> bool:
    is_validator = type(item).__module__.startswith("pydantic.")
    is_method = is_validator or type(item) in (FunctionType, classmethod, staticmethod, property)
    return is_method and not getattr(item, "__isabstractmethod__", False)


def _has_quotes(annotation: object) -> bool:
    """A name in quotes may mean something else later."""
    if issubclass(type(annotation), type) or getattr(annotation, "__origin__", None) is Literal:
        return False
    return isinstance(annotation, (str, ForwardRef)) or any(map(_has_quotes, getattr(annotation, "__args__", ())))


class _AtTopLevel:
    """pydantic looks for local names in its caller's frame, so inside a function nothing may come between them."""

    def __get__(self, *_: object) -> Any:
        return _define if sys._getframe(1).f_code.co_name == "<module>" else _Pydantics.__new__


class _Postponing(_Pydantics):  # type: ignore[misc]
    __new__ = _AtTopLevel()

    def __call__(cls, /, *args: Any, **keywords: Any) -> Any:
        _fill(cls)
        return type.__call__(cls, *args, **keywords)

    def __getattribute__(cls, name: str) -> Any:
        if cls in _waiting and name not in _KNOWN_WHILE_EMPTY:
            _fill(cls)
        if name in _COPIED_BY_SUBCLASSES:
            _before_change(cls)
        return type.__getattribute__(cls, name)

    def __setattr__(cls, name: str, item: object) -> None:
        if not name.startswith(("__pydantic", "__abstractmethods__", "_abc_")):
            _before_change(cls)
        type.__setattr__(cls, name, item)

    def __delattr__(cls, name: str) -> None:
        _before_change(cls)
        type.__delattr__(cls, name)


def _before_change(cls: type) -> None:
    """The subclasses that are older than a change must not inherit it."""
    if not _filling and not sys._getframe(2).f_globals.get("__name__", "").startswith(("pydantic.", "purser_bridge.")):
        _fill(cls)
        _fill_subclasses(cls)


def _fill_subclasses(cls: type) -> None:
    for subclass in type.__subclasses__(cls):
        with contextlib.suppress(Exception):  # Its first use reports that.
            _fill(subclass)
        _fill_subclasses(subclass)


def _fill(cls: type) -> None:
    if define := _waiting.pop(cls, None):
        _filling.append(cls)
        try:
            for base in cls.__bases__:
                _fill(base)
            define()
        except Exception as error:
            _waiting[cls] = partial(_raise, error)
            raise
        finally:
            _filling.pop()


def _raise(error: Exception) -> NoReturn:
    raise error


class _Refill(ABCMeta):
    def __new__(cls, _name: str, _bases: object, namespace: dict[str, Any]) -> Any:
        empty = _filling[-1]
        entries = {name: item for name, item in namespace.items() if name not in _PLAIN_SPECIAL_NAMES}
        for name, item in entries.items():
            type.__setattr__(empty, name, item)
        for name, item in entries.items():
            if hasattr(type(item), "__set_name__"):
                item.__set_name__(empty, name)
        return empty


class _Filler(_Pydantics, _Refill):  # type: ignore[misc]
    """In this order, what pydantic's metaclass passes on to its base goes to _Refill."""
