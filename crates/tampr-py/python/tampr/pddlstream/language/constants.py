"""Problems, formulas and solutions, all of which are tuples."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any, NamedTuple

from tampr.pddlstream._options import internal
from tampr.pddlstream.utils import INF, get_file_path, read, str_from_object

Formula = tuple[Any, ...]

EQ, AND, OR, NOT, IMPLY, EXISTS, FORALL = "=", "and", "or", "not", "imply", "exists", "forall"
MINIMIZE, TOTAL_COST, PARAMETER, TYPE = "minimize", "total-cost", "?", "-"

OptPlan = internal("OptPlan")


class PDDLProblem(NamedTuple):
    """The texts of a domain and its streams, what their names stand for, the initial facts and the goal."""

    domain_pddl: str
    constant_map: Mapping[str, Any]
    stream_pddl: str | Sequence[str] | None
    stream_map: Mapping[str, Callable[..., Any] | str] | str
    init: Iterable[Formula]
    goal: Formula


class Action(NamedTuple):
    """A step of a plan. Its name is in lower case."""

    name: str
    args: tuple[Any, ...]


class DurativeAction(NamedTuple):
    """A step with its place in time."""

    name: str
    args: tuple[Any, ...]
    start: float
    duration: float


class StreamAction(NamedTuple):
    """A call of a stream as a step of a plan. tampr's plans have none, since it puts off no call."""

    name: str
    inputs: tuple[Any, ...]
    outputs: tuple[Any, ...]


class FunctionAction(NamedTuple):
    """Likewise, a call of a function."""

    name: str
    inputs: tuple[Any, ...]


class Certificate(NamedTuple):
    """The facts that are known, and those that the plan relies on."""

    all_facts: list[Formula]
    preimage_facts: list[Formula] | None


class Solution(NamedTuple):
    """A plan and its cost, or `None` and infinity."""

    plan: list[Action] | None
    cost: float
    certificate: Certificate


def Output(*values: Any) -> tuple[Any, ...]:
    """The outputs of one call of a stream."""
    return values


def Fact(predicate: str, args: Iterable[Any] = ()) -> Formula:
    """A predicate applied to values."""
    return (predicate, *args)


def And(*parts: Formula) -> Formula:
    """All of these hold."""
    return parts[0] if len(parts) == 1 else (AND, *parts)


def Or(*parts: Formula) -> Formula:
    """At least one of these holds."""
    return parts[0] if len(parts) == 1 else (OR, *parts)


def Not(formula: Formula) -> Formula:
    """This does not hold."""
    return NOT, formula


def Imply(premise: Formula, conclusion: Formula) -> Formula:
    """If the first holds, so does the second."""
    return IMPLY, premise, conclusion


def Equal(left: Any, right: Any) -> Formula:
    """In the initial facts, sets the value of a function. In a goal, says that two objects are the same."""
    return EQ, left, right


def Minimize(term: Formula) -> Formula:
    """In a satisfaction problem, adds the value of a function to the cost."""
    return MINIMIZE, term


def Type(param: str, ty: str) -> Formula:
    """A variable with its type, as the variables of a quantifier. With streams, the only type is `object`."""
    return param, TYPE, ty


def Exists(variables: Sequence[str], formula: Formula) -> Formula:
    """This holds for some values of the variables."""
    return EXISTS, variables, formula


def ForAll(variables: Sequence[str], formula: Formula) -> Formula:
    """This holds for all values of the variables."""
    return FORALL, variables, formula


def is_parameter(value: object) -> bool:
    """Whether this is the name of a variable."""
    return isinstance(value, str) and value.startswith(PARAMETER)


def get_parameter_name(value: Any) -> Any:
    """The name of a variable without its `?`. Any other value is returned as it is."""
    return value.removeprefix(PARAMETER) if is_parameter(value) else value


def get_prefix(fact: Formula) -> Any:
    """The name that a fact starts with."""
    return fact[0]


def get_args(fact: Formula) -> Formula:
    """What follows that name."""
    return fact[1:]


def get_constraints(facts: Iterable[Formula]) -> list[Formula]:
    """Those that are not terms to minimise."""
    return [fact for fact in facts if fact[0] != MINIMIZE]


def partition_facts(facts: Iterable[Formula]) -> tuple[list[Formula], list[Formula], list[Formula]]:
    """The atoms that are asserted, those that are denied, and the function terms that are set or minimised."""
    facts = list(facts)
    denied, terms = ([fact[1] for fact in facts if fact[0] in keywords] for keywords in ([NOT], [EQ, MINIMIZE]))
    return [fact for fact in facts if fact[0] not in (NOT, EQ, MINIMIZE)], denied, terms


def is_plan(plan: object) -> bool:
    """Whether a solver found one."""
    return plan is not None and plan is not False


def get_length(plan: Sized | None) -> float:
    """The number of steps, or infinity without a plan."""
    return len(plan) if plan is not None and is_plan(plan) else INF


def str_from_action(action: Sequence[Any]) -> str:
    """A step in the form `name(a, b)`."""
    return f"{action[0]}{str_from_object(tuple(action[1]))}"


def str_from_plan(plan: Iterable[Sequence[Any]] | None) -> str:
    """A plan on one line."""
    return f"[{', '.join(map(str_from_action, plan or ()))}]" if is_plan(plan) else str(plan)


def print_plan(plan: Iterable[Sequence[Any]] | None) -> None:
    """Prints a line for each step: actions with their numbers or times, and calls indented."""
    number = 0
    for step in plan or ():
        if isinstance(step, StreamAction):
            print(f"    {str_from_action(step)}->{str_from_object(tuple(step.outputs))}")
        elif isinstance(step, FunctionAction):
            print(f"    {str_from_action(step)}")
        else:
            number += 1
            is_timed = isinstance(step, DurativeAction)
            label = f"{step[2]:.2f} - {step[2] + step[3]:.2f}" if is_timed else f"{number:2}"
            print(f"{label})", step[0], *map(str_from_object, step[1]))


def print_solution(solution: Solution) -> None:
    """Prints whether there is a plan, its cost and its steps."""
    plan, cost, _ = solution
    print(f"\nSolved: {is_plan(plan)}\nCost: {cost:.3f}\nLength: {get_length(plan)}")
    print_plan(plan)


def read_pddl_pair(file: str) -> tuple[str, str]:
    """The texts of `domain.pddl` and `problem.pddl` beside a file."""
    return read(get_file_path(file, "domain.pddl")), read(get_file_path(file, "problem.pddl"))


def read_pddlstream_pair(file: str) -> tuple[str, str]:
    """The texts of `domain.pddl` and `stream.pddl` beside a file."""
    return read(get_file_path(file, "domain.pddl")), read(get_file_path(file, "stream.pddl"))
