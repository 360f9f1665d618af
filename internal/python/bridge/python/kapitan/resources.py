"""Jsonnet's native functions, which components call too."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any

from kapitan.utils import render_jinja2_file
from purser_bridge.channel import call
from purser_bridge.documents import all_documents
from purser_bridge.observe import seen


def inventory(search_paths: Sequence[str] | None = None, target_name: str | None = None) -> Any:
    """Returns one target as plain dicts, or all by name."""
    if target_name:
        return call("document", target_name)
    return all_documents()


def jinja2_render_file(search_paths: Sequence[str], name: str, ctx: str) -> str:
    return render_jinja2_file(_find(search_paths, name), json.loads(ctx), search_paths=search_paths)


def yaml_load(search_paths: Sequence[str], name: str) -> str:
    """Returns a YAML file as JSON text."""
    if not name.endswith((".yml", ".yaml")):
        raise OSError(f"the name {name} does not end in .yml or .yaml")
    text: str = call("yaml_load", _find(search_paths, name))
    return text


def _find(search_paths: Sequence[str], name: str) -> str:
    for folder in search_paths:
        path = os.path.join(folder, name)
        if os.path.exists(path):
            return seen.lend(path)
    raise FileNotFoundError(f"no search path has {name}")
