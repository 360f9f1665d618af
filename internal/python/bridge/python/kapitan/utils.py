"""Pruning and templates."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from purser_bridge.channel import call
from purser_bridge.documents import is_all_targets
from purser_bridge.observe import seen


def prune_empty(value: Any) -> Any:
    """Drops None and the containers that are empty on entry, at every depth."""
    if isinstance(value, (dict, list)) and not value:
        return None
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := prune_empty(item)) is not None}
    if isinstance(value, list):
        return [kept for item in value if (kept := prune_empty(item)) is not None]
    return value


def render_jinja2_file(
    name: str,
    context: Mapping[str, Any],
    jinja2_filters: str | None = None,
    search_paths: Sequence[str] | None = None,
) -> str:
    """Renders the file at name or, failing that, the one of its base name in search_paths."""
    folders = [os.path.abspath(path) for path in (os.path.dirname(name), *(search_paths or ()))]
    places = (os.path.join(folder, os.path.basename(name)) for folder in folders)
    path = next(filter(os.path.isfile, places), name)
    filter_file = jinja2_filters and os.path.abspath(jinja2_filters)
    unread: list[str] = []
    if isinstance(context, Mapping):
        unread = [key for key, item in context.items() if isinstance(key, str) and is_all_targets(item)]
        context = {key: None if key in unread else item for key, item in context.items()}
    text: str = call("render", seen.lend(path), context, filter_file, folders if search_paths else [], unread)
    return text
