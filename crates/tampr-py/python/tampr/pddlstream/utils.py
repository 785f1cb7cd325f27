"""The small conveniences that programs import."""

from __future__ import annotations

import cProfile
import itertools
import math
import os
import pstats
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

INF = math.inf
SEPARATOR = f"\n{'-' * 80}\n"

flatten = itertools.chain.from_iterable
inf_generator = itertools.count


def user_input(prompt: object = "") -> str:
    """A line from the keyboard."""
    return input(prompt)


def read(filename: str | os.PathLike[str]) -> str:
    """The text of a file in UTF-8, or in UTF-16 with a byte order mark."""
    data = Path(filename).read_bytes()
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")


def get_file_path(file: str, rel_path: str) -> str:
    """The path `rel_path`, taken from the folder of `file`."""
    return str(Path(file).absolute().parent / rel_path)


def read_pddl(this_file: str, pddl_filename: str) -> str:
    """The text of a file beside another."""
    return read(get_file_path(this_file, pddl_filename))


def ensure_dir(path: str) -> None:
    """Makes the folder that a file is to be written in. A path that ends with `/` is that folder."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)


def safe_rm_dir(path: str) -> None:
    """Removes a folder with its contents, if there is one."""
    if os.path.isdir(path):
        shutil.rmtree(path)


def elapsed_time(start_time: float) -> float:
    """The seconds since a reading of `time.time`."""
    return time.time() - start_time


def implies(premise: object, conclusion: object) -> bool:
    """False just if the first is true and the second is false."""
    return not premise or bool(conclusion)


def negate_test(test: Callable[..., object]) -> Callable[..., bool]:
    """The test with the opposite result."""
    return lambda *inputs, **fluents: not test(*inputs, **fluents)


def str_eq(first: str, second: str) -> bool:
    """Whether two names are the same apart from letter case."""
    return first.lower() == second.lower()


def safe_zip(first: Iterable[Any], second: Iterable[Any]) -> list[tuple[Any, Any]]:
    """The pairs of two sequences that must be equally long."""
    return list(zip(first, second, strict=True))


def find_unique(test: Callable[[T], object], items: Iterable[T]) -> T:
    """The one item that passes the test."""
    (found,) = filter(test, items)
    return found


def safe_apply_mapping(keys: Iterable[Any], mapping: Mapping[Any, T]) -> tuple[T, ...]:
    """The values of these keys, all of which must be in the mapping."""
    return tuple(map(mapping.__getitem__, keys))


def value_or_id(value: object) -> object:
    """A key for a value: itself if it can be hashed, or else its identity."""
    try:
        hash(value)
    except TypeError:
        return id(value)
    return value


def neighbors_from_orders(orders: Iterable[tuple[T, T]]) -> tuple[defaultdict[T, set[T]], defaultdict[T, set[T]]]:
    """The predecessors and the successors of each vertex, from the edges of a directed graph."""
    before: defaultdict[T, set[T]] = defaultdict(set)
    after: defaultdict[T, set[T]] = defaultdict(set)
    for tail, head in orders:
        before[head].add(tail)
        after[tail].add(head)
    return before, after


def randomize(items: Iterable[T]) -> list[T]:
    """The items in a random order."""
    items = list(items)
    return random.sample(items, len(items))


def irange(start: float, end: float | None = None, step: float = 1) -> Iterator[float]:
    """Like `range`, but the numbers may be fractions, and the end infinite."""
    first, last = (0, start) if end is None else (start, end)
    return itertools.takewhile(lambda number: number < last, itertools.count(first, step))


def inclusive_range(start: float, stop: float, step: float = 1) -> Iterator[float]:
    """The numbers from `start` in steps, up to and including `stop`."""
    return itertools.takewhile(lambda number: number <= stop, (start + index * step for index in itertools.count()))


def str_from_object(value: object, ndigits: int | None = None) -> str:
    """A short text for a value: strings have no quotes, and floats are rounded to `ndigits` if that is given."""

    def text(part: object) -> str:
        return str_from_object(part, ndigits)

    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{text(key)}: {text(part)}" for key, part in value.items())) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(text, value))) + "}"
    if type(value) is list or type(value) is tuple:
        return ("[{}]" if type(value) is list else "({})").format(", ".join(map(text, value)))
    return str(round(value, ndigits) if isinstance(value, float) and ndigits is not None else value)


def sorted_str_from_list(values: Iterable[object]) -> str:
    """The texts of the values, as a sorted list."""
    return str_from_object(sorted(map(str_from_object, values)))


class Profiler:
    """Profiles a `with` block, and prints the `num` functions that lead in `field`. With `field=None` it does nothing."""

    def __init__(self, field: str | None = "tottime", num: int = 10) -> None:
        self.field, self.num, self._profile = field, num, cProfile.Profile()

    def __enter__(self) -> cProfile.Profile:
        if self.field is not None:
            self._profile.enable()
        return self._profile

    def __exit__(self, *_: object) -> None:
        if self.field is not None:
            self._profile.disable()
            pstats.Stats(self._profile).sort_stats(self.field).print_stats(self.num)
