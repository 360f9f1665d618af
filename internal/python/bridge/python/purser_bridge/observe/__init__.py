"""Finds out what the project's code reads, so that purser can skip a step while none of it changes.

Audit events show what is opened, written or started. Python has none for stat, the environment, the
clock or randomness, so those functions are replaced. This is bookkeeping, and no sandbox.
"""

from . import chance, effects, environment, files, imports, upcoming


def start() -> None:
    for subject in (imports, upcoming, files, environment, chance, effects):
        subject.observe()
