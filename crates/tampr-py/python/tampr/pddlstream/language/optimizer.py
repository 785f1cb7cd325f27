"""Optimizers are not supported, but a program may import this name if it runs without them."""

from __future__ import annotations

from typing import NoReturn


def OptimizerOutput(*_: object, **__: object) -> NoReturn:
    """Raises `NotImplementedError`."""
    raise NotImplementedError("`OptimizerOutput` is not supported, since optimizers are not")
