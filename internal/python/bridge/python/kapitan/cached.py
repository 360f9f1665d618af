"""The command line, as far as components read it."""

from types import SimpleNamespace


class _Arguments(SimpleNamespace):
    def get(self, name: str, default: object = None) -> object:
        """Serves the generators that were written when Kapitan's args was a dict."""
        return vars(self).get(name, default)


args = _Arguments(search_paths=[])
