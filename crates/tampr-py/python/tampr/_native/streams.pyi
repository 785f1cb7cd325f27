from collections.abc import Sequence
from typing import Any, TypeAlias

from tampr.pddlstream._problem import Statement

__all__ = ["facts_behind_goal", "solve"]

_Facts: TypeAlias = list[tuple[Any, ...]]

def solve(statement: Statement, options: dict[str, Any]) -> tuple[tuple[_Facts, float, _Facts] | str, _Facts]: ...
def facts_behind_goal(statement: Statement, ignored: Sequence[str]) -> _Facts: ...
