"""A program's problem in the plain form that the native module reads."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tampr._errors import InputError
from tampr.pddlstream._changeable import separate_awaited, separate_certified
from tampr.pddlstream._draft import Draft
from tampr.pddlstream._text import fields
from tampr.pddlstream.algorithms.constraints import WILD, PlanConstraints
from tampr.pddlstream.language.constants import AND, EQ, EXISTS, FORALL, IMPLY, NOT, OR, TOTAL_COST, is_parameter
from tampr.pddlstream.language.external import ExternalInfo
from tampr.pddlstream.language.function import FunctionInfo
from tampr.pddlstream.language.generator import from_gen_fn, from_test
from tampr.pddlstream.language.object import DebugValue, SharedOptValue
from tampr.pddlstream.language.stream import DEBUG, SHARED_DEBUG, PartialInputs, StreamInfo

Named = tuple[str, Sequence[Any]]
Argument = tuple[str | None, list[Any]]

MAX_DEPTH = 150
"""A goal nests no deeper than this."""


class Procedure(NamedTuple):
    """The code behind a stream or function, with the advice about it."""

    call: Callable[..., Any]
    lower_bound: Callable[..., float] | None
    placeholder: object
    eager: bool
    p_success: float | None
    overhead: float | None


class Statement:
    """A problem, with its constraints and the advice about its streams."""

    def __init__(self, problem: Sequence[Any], constraints: PlanConstraints, info: Mapping[str, ExternalInfo]) -> None:
        self.domain, constant_map, streams, stream_map, init, goal = problem
        self.streams = [streams] if isinstance(streams, str) else [text for text in streams or () if text is not None]
        self.constants = list(constant_map.items())
        self.facts: list[Named] = []
        self.numbers: list[tuple[Named, float]] = []
        self._add(init)
        values: list[Any] = []
        self.goal: Named = (_condition(goal, values, 0), values)
        draft = Draft.read(self.domain, self.streams, self.facts)
        if any([draft.drop_idle_faults(self.goal[0]), separate_certified(draft), separate_awaited(draft)]):
            (self.domain, self.streams), self.facts = draft.texts(), draft.facts
        self._declared, self._stated_names = draft.declared, draft.stated_names
        self.is_exact = bool(constraints.exact)
        self.outlines = None
        if constraints.skeletons is not None:
            self.outlines = [
                [(name, [_argument(value) for value in values]) for name, values in skeleton]
                for skeleton in constraints.skeletons
            ]
        self._debug = stream_map if stream_map in (DEBUG, SHARED_DEBUG) else None
        self._procedures = {} if self._debug else {name.lower(): call for name, call in stream_map.items()}
        self._info = {name.lower(): advice for name, advice in info.items()}

    def _add(self, init: Iterable[Sequence[Any]]) -> None:
        for fact in init:
            name, values = split(fact, "an initial fact")
            if name == EQ:
                head = split(values[0], "a function")
                if head[0] != TOTAL_COST:
                    self.numbers.append((head, values[1]))
                elif values[1] != 0:
                    raise InputError(f"`{TOTAL_COST}` must start at 0, but is {values[1]}")
            elif name != NOT:
                self.facts.append((name, values))

    def as_stated(self, facts: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        """The solver's facts in the program's own predicates."""
        if not self._stated_names:
            return facts
        renamed = ((self._stated_names.get(fact[0], fact[0]), *fact[1:]) for fact in facts)
        return list({(fact[0], *map(id, fact[1:])): fact for fact in renamed if fact[0]}.values())

    def procedure_for(self, name: str, kind: str, outputs: int) -> Procedure:
        """What to call for a declaration of the stream files."""
        call = self._procedures.get(name, self._debug)
        if isinstance(call, str) and call in (DEBUG, SHARED_DEBUG):
            declared = (fields(section) for section in self._declared if section[:2] == [":stream", name])
            call = _invented(name, kind, next(declared, {}).get(":outputs", []), is_shared=call == SHARED_DEBUG)
        if not callable(call):
            raise InputError(f"`stream_map` needs a procedure for the {kind} `{name}`, but has {call!r}")
        info = self._info.get(name) or ExternalInfo()
        # A bound that was written for the outputs of an `opt_gen_fn` would choke on placeholders.
        has_own_outputs = any(map(_shapes_placeholders, self._info.values()))
        bound = info.opt_fn if isinstance(info, FunctionInfo) and kind == "function" and not has_own_outputs else None
        is_eager = bool(info.eager) and kind != "predicate"
        call = from_test(call) if kind == "predicate" else call
        return Procedure(call, bound, SharedOptValue(), is_eager, info.p_success, info.overhead)


def _shapes_placeholders(info: ExternalInfo) -> bool:
    """Whether this asks for placeholders that a lower bound can look into."""
    maker = info.opt_gen_fn if isinstance(info, StreamInfo) else None
    return bool(maker.inputs) if isinstance(maker, PartialInputs) else maker is not None


def _invented(name: str, kind: str, outputs: Sequence[str], *, is_shared: bool) -> Callable[..., Any]:
    """A procedure under which nothing goes wrong: streams succeed, predicates are false, and functions are 0."""
    if kind != "stream":
        return lambda *_: 0

    def invent(*inputs: Any) -> tuple[DebugValue, ...]:
        return tuple(DebugValue(name, inputs, output) for output in outputs)

    shared = invent()
    return from_gen_fn(lambda *inputs, **_: [shared] if is_shared else (invent(*inputs) for _ in itertools.count()))


def split(fact: object, what: str) -> Named:
    """The name that a fact starts with, in lower case, and the rest."""
    if not (isinstance(fact, tuple | list) and fact and isinstance(fact[0], str)):
        raise InputError(f"{what} must be a tuple that starts with a name, but is {fact!r}")
    return fact[0].lower(), fact[1:]


def _word(word: object) -> str:
    if not (isinstance(word, str) and re.fullmatch(r"\??[^\s();?]+", word)):
        raise InputError(f"the goal has {word!r}, which is no name in PDDL")
    return word


def _condition(formula: object, values: list[Any], depth: int) -> str:
    """The formula as PDDL, with `$n` for what is appended to `values`."""
    name, parts = split(formula, "each part of the goal")
    if depth > MAX_DEPTH:
        raise InputError(f"the goal nests deeper than the limit of {MAX_DEPTH}")
    words = []
    if name in (EXISTS, FORALL) and parts:
        words.append(f"({' '.join(map(_word, parts[0]))})")
        parts = parts[1:]
    for part in parts:
        if name in (AND, OR, NOT, IMPLY, EXISTS, FORALL):
            words.append(_condition(part, values, depth + 1))
        elif is_parameter(part):
            words.append(_word(part))
        else:
            words.append(f"${len(values)}")
            values.append(part)
    return f"({' '.join([_word(name), *words])})"


def _argument(value: object) -> Argument:
    if isinstance(value, str) and (value == WILD or is_parameter(value)):
        return (None if value == WILD else value), []
    return None, [value]
