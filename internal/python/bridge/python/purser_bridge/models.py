"""Builds the validator of a kadet model when it is first used.

Generators define far more models than a target uses, and building them is most of an import. Other
pydantic models are left alone: unlike kadet's, they can have instances while they are unbuilt.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, get_args


def defer_builds(base: Any) -> None:
    base.model_config["defer_build"] = True
    rebuild = base.model_rebuild.__func__
    begun: set[type] = set()

    def model_rebuild(cls: Any, /, *, _parent_namespace_depth: int = 2, **options: Any) -> Any:
        """Builds the models of the fields first, or pydantic would work each out again wherever it occurs."""
        if cls not in begun:
            begun.add(cls)
            for field in cls.model_fields.values():
                for model in _models_in(field.annotation, base):
                    if model not in begun:
                        model.model_rebuild(raise_errors=False, _parent_namespace_depth=0)
        depth = _parent_namespace_depth and _parent_namespace_depth + 1  # past this function
        return rebuild(cls, _parent_namespace_depth=depth, **options)

    base.model_rebuild = classmethod(model_rebuild)


def _models_in(annotation: object, base: type) -> Iterator[Any]:
    if isinstance(annotation, type(base)) and issubclass(annotation, base):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument, base)
