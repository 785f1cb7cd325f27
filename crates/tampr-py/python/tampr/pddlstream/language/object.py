"""Values that stand for others."""

from __future__ import annotations

from dataclasses import dataclass


class SharedOptValue:
    """What an `opt_fn` gets for an argument that has not been sampled."""


UniqueOptValue = SharedOptValue


@dataclass(eq=False, repr=False)
class DebugValue:
    """An output that was invented for a stream with no procedure."""

    stream: str
    output: int

    def __repr__(self) -> str:
        return f"@{self.stream}.{self.output}"
