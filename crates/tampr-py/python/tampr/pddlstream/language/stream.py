"""Advice about streams, and their wild outputs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tampr.pddlstream._options import internal, refuse
from tampr.pddlstream.language.external import ExternalInfo

DEBUG = "debug"
"""In the place of `stream_map`, or of one procedure: each call invents new outputs."""
SHARED_DEBUG = "shared_debug"
"""Likewise, but all calls of a stream give the same outputs."""

Stream = internal("Stream")


@dataclass
class PartialInputs:
    """A hint on which placeholders to share. Here each instance of a stream has its own."""

    inputs: str = ""
    unique: bool = False
    test: Callable[..., object] | None = None


class StreamInfo(ExternalInfo):
    """Advice about a stream. Tests that can wait are found from the domain, so `negate` is not needed."""

    def __init__(
        self,
        opt_gen_fn: PartialInputs | Callable[..., Any] | None = None,
        negate: bool = False,
        simultaneous: bool = False,
        verbose: bool = True,
        **advice: Any,
    ) -> None:
        super().__init__(**advice)
        self.opt_gen_fn, self.negate, self.simultaneous, self.verbose = opt_gen_fn, negate, simultaneous, verbose


class WildOutput:
    """In the place of a list of output tuples: those `values`, and any further static `facts`.

    With `enumerated`, the procedure is not asked again.
    """

    def __init__(
        self,
        values: Iterable[Sequence[Any]] = (),
        facts: Iterable[Sequence[Any]] = (),
        actions: Sequence[Any] = (),
        enumerated: bool = False,
        replan: bool = False,
    ) -> None:
        refuse("WildOutput", actions=actions)
        self.values, self.facts, self.enumerated, self.replan = values, facts, enumerated, replan
