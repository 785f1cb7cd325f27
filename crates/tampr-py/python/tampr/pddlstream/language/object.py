"""Values that stand for others."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Any


class SharedOptValue:
    """What an `opt_fn` gets for an argument that has not been sampled."""


UniqueOptValue = SharedOptValue


@dataclass(eq=False, repr=False)
class DebugValue:
    """An output that was invented for a stream with no procedure."""

    stream: str
    input_values: tuple[Any, ...]
    output_parameter: str
    index: int = field(default_factory=itertools.count().__next__)

    def __repr__(self) -> str:
        return f"@{self.output_parameter.removeprefix('?')}{self.index}"
