"""Constraints on plans."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tampr.pddlstream._options import ignore_hints, refuse
from tampr.pddlstream.utils import INF

WILD = "*"
"""In a skeleton, an argument that may be anything."""


class PlanConstraints:
    """A plan must cost less than `max_cost`, and have the steps of one of the `skeletons`: if `exact`, no others.

    A step is `(action, arguments)`. An argument that starts with `?` has one value throughout its skeleton.
    """

    def __init__(
        self,
        skeletons: Sequence[Sequence[tuple[str, Sequence[Any]]]] | None = None,
        groups: Mapping[str, Any] | None = None,
        exact: bool = True,
        hint: bool = False,
        max_cost: float = INF,
        **options: object,
    ) -> None:
        refuse("PlanConstraints", groups=groups, hint=hint)
        ignore_hints("PlanConstraints", options, "")
        self.skeletons, self.exact, self.max_cost = skeletons, exact, max_cost
