"""The command line, as far as components read it."""

from types import SimpleNamespace

args = SimpleNamespace(search_paths=[])
