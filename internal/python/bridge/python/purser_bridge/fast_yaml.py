"""Lets libyaml parse for yaml.safe_load, which is ten times as quick as PyYAML's own parser.

The real SafeLoader still resolves and constructs, with whatever the project added to it. It also parses
any text that libyaml refuses or might read differently, so the results are the same.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

# Where the two parsers part. Each pattern starts with a plain character, which keeps its search quick.
_DOUBTFUL_TEXT = ("\t", "\ufeff", "\x85", "\u2028", "\u2029", "\n%", "\r%")
_DOUBTFUL_PATTERNS = (
    r"\A%",
    r"!(?<![^\s\[{,:?]!)(?!!?[\w/.-]+\s)",  # a tag that is not a simple name
    r"#(?<=[|>+\-\d]#)(?:(?<=[|>]#)|(?<=[|>].#)|(?<=[|>]..#))",  # a comment that touches the start of a block
)


def _is_doubtful(text: str) -> bool:
    return any(part in text for part in _DOUBTFUL_TEXT) or any(re.search(each, text) for each in _DOUBTFUL_PATTERNS)


def _has_question_in_flow(nodes: list[Any], text: str) -> bool:
    """Only libyaml takes [a?b]."""
    pending, done = list(nodes) if "?" in text else [], set()
    while pending:
        node = pending.pop()
        if node.id == "scalar" or node in done:
            continue
        done.add(node)
        if not node.flow_style:
            pending += node.value if node.id == "sequence" else chain.from_iterable(node.value)
        elif "?" in text[node.start_mark.index : node.end_mark.index]:
            return True
    return False


def adjust(yaml: Any) -> None:
    if not yaml.__with_libyaml__:
        return

    class Composer(yaml.cyaml.CParser):  # type: ignore[misc]
        def __init__(self, stream: object, loader: Any) -> None:
            super().__init__(stream)
            self.resolve = loader.resolve
            self.descend_resolver, self.ascend_resolver = loader.descend_resolver, loader.ascend_resolver

    def compose(source: _Source, loader: Any) -> list[Any] | None:
        try:
            text = source.text if isinstance(source.text, str) else source.text.decode()
            if _is_doubtful(text):
                return None
            composer = Composer(source.open(), loader)
            nodes = [composer.get_node() for _ in iter(composer.check_node, False)]
            return None if _has_question_in_flow(nodes, text) else nodes
        except (yaml.YAMLError, UnicodeError):
            return None

    def safe_load(stream: Any) -> Any:
        source = _Source(stream)
        loader = source.empty_loader(yaml)
        nodes = compose(source, loader)
        if nodes is None or len(nodes) != 1:
            return yaml.load(source.open(), yaml.SafeLoader)
        return loader.construct_document(nodes[0])

    def safe_load_all(stream: Any) -> Iterator[Any]:
        source = _Source(stream)
        loader = source.empty_loader(yaml)
        nodes = compose(source, loader)
        yield from (
            yaml.load_all(source.open(), yaml.SafeLoader) if nodes is None else map(loader.construct_document, nodes)
        )

    yaml.safe_load, yaml.safe_load_all = safe_load, safe_load_all


class _Source:
    """A text or a file that can be parsed twice."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.is_file = not isinstance(stream, (str, bytes))
        self.text: str | bytes = stream.read() if self.is_file else stream

    def open(self) -> object:
        if not self.is_file:
            return self.text
        file = io.StringIO(self.text) if isinstance(self.text, str) else io.BytesIO(self.text)
        vars(file)["name"] = getattr(self.stream, "name", "<file>")
        return file

    def empty_loader(self, yaml: Any) -> Any:
        """A constructor for a tag such as !include looks at the loader to learn which file it is in."""
        loader = yaml.SafeLoader(self.text[:0])
        if self.is_file:
            loader.stream, loader.name = self.stream, getattr(self.stream, "name", "<file>")
        return loader
