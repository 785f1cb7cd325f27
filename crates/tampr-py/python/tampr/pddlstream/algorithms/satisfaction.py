"""Values for variables that satisfy constraints. They are found as a plan that has a step for each constraint."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tampr._errors import InputError
from tampr.pddlstream._options import internal
from tampr.pddlstream._problem import split
from tampr.pddlstream._text import Tree, written
from tampr.pddlstream.algorithms.constraints import PlanConstraints
from tampr.pddlstream.algorithms.meta import solve
from tampr.pddlstream.language.constants import MINIMIZE, NOT, TOTAL_COST, Certificate, Formula, is_parameter
from tampr.pddlstream.language.external import ExternalInfo
from tampr.pddlstream.utils import INF, str_from_object

parse_value = internal("parse_value")


class SatisfactionProblem(NamedTuple):
    """Streams, known facts, and terms with variables. A term is an atom, `Not` of one, or `Minimize` of a function."""

    stream_pddl: str | Sequence[str]
    stream_map: Mapping[str, Callable[..., Any] | str] | str
    init: Iterable[Formula]
    terms: Iterable[Formula]


class SatisfactionSolution(NamedTuple):
    """The value of each variable and the sum of the minimised terms, or `None` and infinity."""

    bindings: dict[str, Any] | None
    cost: float
    facts: Certificate


class _Term(NamedTuple):
    keyword: str | None
    name: str
    arguments: Sequence[Any]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(filter(is_parameter, self.arguments)))


def constraint_satisfaction(
    problem: Sequence[Any],
    stream_info: Mapping[str, ExternalInfo] | None = None,
    costs: bool = True,
    max_cost: float = INF,
    success_cost: float = INF,
    max_time: float = INF,
    **options: Any,
) -> SatisfactionSolution:
    """Samples until the terms hold. Without `costs`, nothing is minimised. The other options are those of `solve`."""
    streams, stream_map, init, stated = problem
    terms = _ordered([term for term in map(_term, stated) if costs or term.keyword != MINIMIZE])
    domain, constants = _domain(terms)
    plan, cost, facts = solve(
        (domain, constants, streams, stream_map, [*init, ("stage/0",)], (f"stage/{len(terms)}",)),
        constraints=PlanConstraints(max_cost=max_cost),
        stream_info=stream_info,
        success_cost=success_cost,
        max_time=max_time,
        **options,
    )

    def known(found: list[Formula]) -> list[Formula]:
        return [fact for fact in found if not fact[0].startswith(("stage/", "chosen/"))]

    if plan is None:
        return SatisfactionSolution(None, cost, Certificate(known(facts.all_facts), None))
    steps = zip(terms, plan, strict=True)
    bindings = {name: value for term, step in steps for name, value in zip(term.variables, step.args, strict=True)}
    return SatisfactionSolution(bindings, cost, Certificate(known(facts.all_facts), known(facts.preimage_facts or [])))


def dump_assignment(solution: SatisfactionSolution) -> None:
    """Prints whether there is a solution, its cost, how many facts are known, and its values."""
    bindings, cost, facts = solution
    print(f"\nSolved: {bindings is not None}\nCost: {cost:.3f}")
    print("Facts:", str_from_object(Counter(fact[0] for fact in facts.all_facts)))
    for name, value in sorted((bindings or {}).items()):
        print(name, "=", str_from_object(value))


def _term(stated: object) -> _Term:
    name, parts = split(stated, "a term")
    if name in (NOT, MINIMIZE) and len(parts) == 1:
        return _Term(name, *split(parts[0], f"what follows `{name}`"))
    return _Term(None, name, parts)


def _ordered(terms: list[_Term]) -> list[_Term]:
    """Each next term has the fewest new variables, so that a wrong choice shows early. Only atoms choose values."""
    ordered: list[_Term] = []
    chosen: set[str] = set()
    while terms:
        ready = [index for index, term in enumerate(terms) if not term.keyword or chosen.issuperset(term.variables)]
        if not ready:
            raise InputError(f"the variable `{min(set(terms[0].variables) - chosen)}` is in no asserted atom")
        ordered.append(terms.pop(min(ready, key=lambda index: len(set(terms[index].variables) - chosen))))
        chosen.update(ordered[-1].variables)
    return ordered


def _domain(terms: list[_Term]) -> tuple[str, dict[str, Any]]:
    """A domain whose actions take up the terms in turn, and the values of its constants."""
    numbers: dict[str, int] = {}
    constants: dict[str, Any] = {}
    actions: list[Tree] = []
    for stage, term in enumerate(terms):
        needs: Tree = ["and", [f"stage/{stage}"]]
        effects: Tree = ["and", [NOT, [f"stage/{stage}"]], [f"stage/{stage + 1}"]]
        for name in term.variables:
            is_new = name not in numbers
            number = numbers.setdefault(name, len(numbers))
            (effects if is_new else needs).append([f"chosen/{number}", f"?v{number}"])
        atom = [term.name]
        for value in term.arguments:
            if is_parameter(value):
                atom.append(f"?v{numbers[value]}")
            else:
                atom.append(f"value/{len(constants)}")
                constants[atom[-1]] = value
        if term.keyword != MINIMIZE:
            needs.append([NOT, atom] if term.keyword else atom)
        effects.append(["increase", [TOTAL_COST], atom if term.keyword == MINIMIZE else "0"])
        parameters = [f"?v{numbers[name]}" for name in term.variables]
        actions.append(
            [":action", f"term/{stage}", ":parameters", parameters, ":precondition", needs, ":effect", effects]
        )
    return written(["define", ["domain", "satisfaction"], [":constants", *constants], *actions]), constants
