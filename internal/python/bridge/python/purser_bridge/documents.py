"""All targets as plain dicts, each of which is asked for when it is first read.

Generators put them all into the context of every template, which seldom looks at them.
"""

from __future__ import annotations

from typing import Any, Callable

from .channel import call
from .observe import roster

_OPERATORS = "contains delattr delitem eq getitem iter len ne or repr reversed ror setattr setitem"


def forward(placeholder: type, read: Callable[[Any], Any]) -> None:
    """Makes every use of a placeholder one of what read returns for it."""

    def forwarded(method: str) -> Callable[..., Any]:
        return lambda self, *args: getattr(read(self), method)(*map(read, args))

    for name in _OPERATORS.split():  # These bypass __getattribute__.
        setattr(placeholder, f"__{name}__", forwarded(f"__{name}__"))
    setattr(placeholder, "__getattribute__", lambda self, name: getattr(read(self), name))  # noqa: B010


class NotReadYet:
    """The one entry of a placeholder, so that C code cannot take that for an empty dict."""

    def __init__(self, name: str, lazy: bool = False) -> None:
        self.name, self.lazy = name, lazy
        self.document: Any = None


class _Unread(dict[str, Any]):
    """Documents never hands one out. They escape when C code, such as pydantic's, copies its entries."""


def _wanted(entry: object) -> NotReadYet | None:
    return dict.__getitem__(entry, "parameters") if type(entry) is _Unread else None


def _read(entry: Any) -> Any:
    wanted = _wanted(entry)
    if wanted and wanted.document is None:
        wanted.document = call("document", wanted.name)
    return wanted.document if wanted else entry


forward(_Unread, _read)


class Documents(dict[str, Any]):
    names: list[str] | None = None

    def is_untouched(self) -> bool:
        wanted = map(_wanted, super().values())
        return list(super().keys()) == self.names and all(each and each.document is None for each in wanted)


def _reading(method: str, *, by_key: bool) -> Callable[..., Any]:
    def read_first(self: Documents, *args: Any) -> Any:
        for name in args[:1] if by_key else list(self):
            if name in self:
                dict.__setitem__(self, name, _read(dict.__getitem__(self, name)))
        return getattr(dict, method)(self, *args)

    return read_first


for _method in ("__getitem__", "get", "pop", "setdefault"):
    setattr(Documents, _method, _reading(_method, by_key=True))
for _method in ("items", "values", "copy", "popitem", "__eq__", "__ne__", "__repr__"):
    setattr(Documents, _method, _reading(_method, by_key=False))
roster.observe(Documents)  # With __iter__ replaced, dict(documents) also goes through __getitem__.


def all_documents() -> Documents:
    names = roster.names()
    documents = Documents({name: _Unread(parameters=NotReadYet(name)) for name in names})
    documents.names = names
    return documents


def is_all_targets(value: object) -> bool:
    """Untouched Documents are left to purser, which reads a target only if a template does."""
    return type(value) is Documents and value.is_untouched()
