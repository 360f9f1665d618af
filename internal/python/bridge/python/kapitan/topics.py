"""Parameters that targets publish to each other."""

from __future__ import annotations

from typing import Any

from purser_bridge import target
from purser_bridge.channel import call

current_target = target.Asked("current_target", lambda: target.current().name)


def topics(name: str | None = None) -> Any:
    return call("topics", name)
