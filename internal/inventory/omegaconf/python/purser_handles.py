"""The tree stays in purser. A resolver gets handles to it, under the names of OmegaConf's classes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Callable, NoReturn

if TYPE_CHECKING:
    from serve import Channel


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
