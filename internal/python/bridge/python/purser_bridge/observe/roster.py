"""Which of the targets' names matter to code that has all targets in a dict."""

from __future__ import annotations

import sys
from typing import Any, Callable

from .. import channel
from . import seen

_BY_NAME = "__contains__ __delitem__ __getitem__ get pop setdefault"
_AS_A_WHOLE = "__eq__ __iter__ __len__ __ne__ __or__ __repr__ __reversed__ __ror__ copy items keys popitem values"


def names() -> list[str]:
    pydantic = sys.modules.get("pydantic")
    if pydantic and [int(part) for part in pydantic.VERSION.split(".")[:2]] < [2, 12]:
        note()  # It copies a dict without calling its methods.
    all_names: list[str] = channel.call("target_names")
    return all_names


def note(name: object = "") -> None:
    """Records that it matters whether there is such a target or, without a name, which ones there are."""
    seen.note("target", name if isinstance(name, str) else "")


def observe(by_name: type) -> None:
    for method in _BY_NAME.split():
        _note_before(by_name, method, note)
    for method in _AS_A_WHOLE.split():
        _note_before(by_name, method, lambda *_: note())
    # The code's own target is always there.
    setattr(by_name, "__bool__", lambda targets: dict.__len__(targets) > 0)  # noqa: B010


def _note_before(cls: type, name: str, record: Callable[..., None]) -> None:
    method = getattr(cls, name)

    def noting(self: object, *args: Any, **keywords: Any) -> Any:
        record(*args[:1])
        return method(self, *args, **keywords)

    setattr(cls, name, noting)
