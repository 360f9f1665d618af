"""The clock, randomness, and who runs where."""

from __future__ import annotations

import datetime
import gc
import os
import sys
import time
from functools import partial
from typing import Any, Callable

from .. import libraries
from . import places, seen
from .replace import replace

_CLOCK, _RANDOMNESS, _HOST = "the clock", "unseeded randomness", "the host or the user"

# These use them for log lines, time limits and the names of temporary files.
_HARMLESS = {"logging", "threading", "queue", "selectors", "concurrent", "tempfile"}
# These want the kind of system, or to know whether they may set a file's owner.
_HARMLESS_FOR_HOST = {*_HARMLESS, "platform", "sysconfig", "tarfile"}


def observe() -> None:
    for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime"):
        replace(time, name, partial(_using, _CLOCK))
        replace(time, name + "_ns", partial(_using, _CLOCK))
    for name in ("localtime", "gmtime", "ctime", "asctime"):
        replace(time, name, partial(_now_by_default, 0))
    replace(time, "strftime", partial(_now_by_default, 1))
    replace(os, "times", partial(_using, _CLOCK))
    _observe_constructors(datetime.date, "today")
    _observe_constructors(datetime.datetime, "now", "utcnow")
    for name in ("urandom", "getrandom"):
        replace(os, name, partial(_using, _RANDOMNESS))
    replace(os, "getpid", partial(_using, "the process's id"))
    for name in ("uname", "getuid", "geteuid", "getgid", "getegid", "getgroups", "getlogin", "getppid", "cpu_count"):
        replace(os, name, partial(_using, _HOST))
    libraries.on_import("platform", _observe_platform)
    libraries.on_import("random", _SharedGenerator)
    libraries.on_import("ssl", lambda ssl: replace(ssl, "RAND_bytes", partial(_using, _RANDOMNESS)))
    libraries.on_import("uuid", _observe_uuid)


def _use(what: str) -> None:
    harmless = _HARMLESS_FOR_HOST if what == _HOST else _HARMLESS
    if (
        seen.is_watching()
        and places.caller(behind="random") not in harmless
        and not places.is_importing_known_library()
    ):
        seen.volatile(what)


def _using(what: str, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    _use(what)
    return function(*args, **keywords)


def _now_by_default(position: int, function: Callable[..., Any], *args: Any) -> Any:
    if len(args) <= position or args[position] is None:
        _use(_CLOCK)
    return function(*args)


def _observe_constructors(built_in: type, *names: str) -> None:
    """A built-in class refuses setattr, and a subclass in its place would fail libraries' tests of type."""
    attributes = gc.get_referents(vars(built_in))[0]

    def observed(original: Any) -> Any:
        def construct(cls: type, *args: Any, **keywords: Any) -> Any:
            return _using(_CLOCK, original.__get__(None, cls), *args, **keywords)

        return classmethod(construct)

    attributes.update({name: observed(attributes[name]) for name in names if name in attributes})
    getattr(sys, "_clear_internal_caches", getattr(sys, "_clear_type_cache", tuple))()


def _observe_platform(platform: Any) -> None:
    for name in ("node", "uname", "platform", "release", "version"):
        replace(platform, name, partial(_using, _HOST))


def _observe_uuid(uuid: Any) -> None:
    replace(uuid, "uuid1", partial(_using, _CLOCK))
    replace(uuid, "getnode", partial(_using, _HOST))


class _SharedGenerator:
    """Observes the random module, whose functions are as good as their last seed."""

    def __init__(self, random: Any) -> None:
        self.generator = random.random.__self__
        self.is_seeded = False
        self.state: object = None
        for name in random.__all__:
            if getattr(getattr(random, name), "__self__", None) is self.generator:
                replace(random, name, {"seed": self.seed, "setstate": self.seed}.get(name, self.draw))
        replace(random.Random, "seed", self.seed_another)
        if not isinstance(random._urandom, partial):  # It was imported before os was observed.
            random._urandom = os.urandom
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self.save, after_in_child=self.restore)

    def seed(self, seed: Callable[..., None], a: object = None, *args: Any, **keywords: Any) -> None:
        self.is_seeded = a is not None
        seed(a, *args, **keywords)

    def seed_another(
        self, seed: Callable[..., None], generator: object, a: object = None, *args: Any, **keywords: Any
    ) -> None:
        if a is None:
            _use(_RANDOMNESS)
        seed(generator, a, *args, **keywords)

    def draw(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        if not self.is_seeded:
            _use(_RANDOMNESS)
        return function(*args, **keywords)

    def save(self) -> None:
        self.state = self.generator.getstate() if self.is_seeded and not seen.is_watching() else None

    def restore(self) -> None:
        """The module seeds itself anew after a fork, and the bridge's own forks must not show."""
        if self.state:
            self.generator.setstate(self.state)
