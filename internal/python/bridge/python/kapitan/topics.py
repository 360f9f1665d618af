"""Parameters that targets publish to each other."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from purser_bridge.channel import call

current_target: ContextVar[str] = ContextVar("current_target")


def topics(name: str | None = None) -> Any:
    return call("topics", name)
