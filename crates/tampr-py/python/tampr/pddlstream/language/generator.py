"""Wrappers that turn plain functions and generators into the procedures of streams.

A procedure takes a stream's inputs, and returns an iterator of lists of output tuples. An empty list is a failed attempt.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tampr.pddlstream.utils import INF, negate_test

__all__ = [
    "accelerate_list_gen_fn",
    "empty_gen",
    "empty_test",
    "fn_from_constant",
    "from_constant",
    "from_fn",
    "from_gen",
    "from_gen_fn",
    "from_list_fn",
    "from_list_gen_fn",
    "from_sampler",
    "from_test",
    "negate_test",
    "outputs_from_boolean",
    "universe_test",
]

Outputs = Sequence[Any]
Procedure = Callable[..., Iterator[Any]]


def from_list_gen_fn(list_gen_fn: Callable[..., Iterable[Any]]) -> Procedure:
    """For a generator of lists of output tuples."""
    return lambda *inputs, **fluents: iter(list_gen_fn(*inputs, **fluents))


def from_gen_fn(gen_fn: Callable[..., Iterable[Outputs | None]]) -> Procedure:
    """For a generator of output tuples, where `None` is a failed attempt."""
    return lambda *inputs, **fluents: map(_listed, gen_fn(*inputs, **fluents))


def from_sampler(sampler: Callable[..., Outputs | None], max_attempts: float = INF) -> Procedure:
    """For a function that is called again and again, and returns an output tuple or `None`."""

    def attempts(*inputs: Any, **fluents: Any) -> Iterator[Outputs | None]:
        for _ in itertools.count() if max_attempts == INF else range(int(max_attempts)):
            yield sampler(*inputs, **fluents)

    return from_gen_fn(attempts)


def from_list_fn(list_fn: Callable[..., Any]) -> Procedure:
    """For a function that is called once, and returns a list of output tuples."""
    return lambda *inputs, **fluents: iter([list_fn(*inputs, **fluents)])


def from_fn(fn: Callable[..., Outputs | None]) -> Procedure:
    """For a function that is called once, and returns an output tuple or `None`."""
    return lambda *inputs, **fluents: iter([_listed(fn(*inputs, **fluents))])


def from_test(test: Callable[..., object]) -> Procedure:
    """For a function that is called once, and returns whether the stream's facts hold."""
    return lambda *inputs, **fluents: iter([[()] if test(*inputs, **fluents) else []])


def from_gen(gen: Iterable[Outputs | None]) -> Procedure:
    """For output tuples that do not depend on the inputs."""
    return from_gen_fn(fn_from_constant(gen))


def from_constant(constant: Outputs) -> Procedure:
    """For one output tuple that does not depend on the inputs."""
    return from_fn(fn_from_constant(constant))


def accelerate_list_gen_fn(
    list_gen_fn: Procedure, num_elements: float = 1, max_attempts: float = 1, max_time: float = INF
) -> Procedure:
    """Joins attempts into one, until it has `num_elements` outputs or has used `max_attempts` or `max_time` seconds."""

    def batches(*inputs: Any, **fluents: Any) -> Iterator[list[Outputs]]:
        batch: list[Outputs] = []
        attempts, deadline = 0, time.monotonic() + max_time
        for outputs in list_gen_fn(*inputs, **fluents):
            batch += outputs
            attempts += 1
            if len(batch) >= num_elements or attempts >= max_attempts or time.monotonic() >= deadline:
                yield batch
                batch, attempts, deadline = [], 0, time.monotonic() + max_time
        if attempts:
            yield batch

    return batches


def empty_gen() -> Procedure:
    """A procedure that gives nothing."""
    return lambda *_, **__: iter([])


def fn_from_constant(constant: Any) -> Callable[..., Any]:
    """A function that always returns this."""
    return lambda *_, **__: constant


def outputs_from_boolean(has_passed: object) -> tuple[()] | None:
    """What a test gives: an empty tuple if it has passed, or else `None`."""
    return () if has_passed else None


universe_test = fn_from_constant(True)
empty_test = fn_from_constant(False)


def _listed(outputs: Outputs | None) -> list[Outputs]:
    return [] if outputs is None else [outputs]
