"""PDDL as nested lists of lower-case words. Faults in a text are left for the native parser to report."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import Any

Tree = list[Any]

_COMMENT = re.compile(r";[^\n]*")
_MAX_DEPTH = 200


def sections(text: str) -> list[Tree] | None:
    """The sections of a `(define …)`, or `None` if it is malformed."""
    stack: list[Tree] = [[]]
    for word in re.findall(r"[()]|[^\s()]+", _COMMENT.sub("", text).lower()):
        if word == "(":
            stack.append([])
        elif word == ")":
            closed = stack.pop()
            if stack:
                stack[-1].append(closed)
        else:
            stack[-1].append(word)
        if not 0 < len(stack) <= _MAX_DEPTH:
            return None
    match stack:
        case [[["define", _, *found]]] if all(isinstance(section, list) and section for section in found):
            return found
    return None


def fields(section: Tree) -> dict[str, Any]:
    """What follows each key, such as `:inputs`."""
    pairs = itertools.pairwise(section[1:])
    return {key: value for key, value in pairs if isinstance(key, str) and key.startswith(":")}


def atoms(formula: object) -> Iterator[Tree]:
    """The atoms of a conjunction, or those that an effect adds or deletes."""
    match formula:
        case ["and" | "not", *parts] | ["when" | "forall", _, *parts]:
            for part in parts:
                yield from atoms(part)
        case [str(name), *arguments] if all(isinstance(argument, str) for argument in arguments):
            yield [name, *arguments]


def atoms_at(section: Tree, key: str) -> list[Tree]:
    """The atoms that follow a key of a section."""
    return list(atoms(fields(section).get(key)))


def words(tree: Tree | str) -> Iterator[str]:
    """The leaves of a tree."""
    return iter([tree]) if isinstance(tree, str) else itertools.chain.from_iterable(map(words, tree))


def written(tree: Tree | str) -> str:
    """The text of a tree."""
    return tree if isinstance(tree, str) else f"({' '.join(map(written, tree))})"
