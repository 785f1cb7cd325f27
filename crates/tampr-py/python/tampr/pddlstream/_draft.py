"""A problem while it is rewritten into what the native solver takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tampr.pddlstream._text import Tree, atoms_at, sections, words, written


@dataclass
class Draft:
    """The sections of a domain and of its stream files, and the initial facts."""

    domain: list[Tree]
    declared: list[Tree]
    facts: list[tuple[str, Sequence[Any]]]
    stated_names: dict[str, str | None]
    """For each new predicate, the program's predicate that it stands for, if any."""

    @classmethod
    def read(cls, domain: str, streams: list[str], facts: list[tuple[str, Sequence[Any]]]) -> Draft:
        """A problem with a malformed text has no domain here, so that nothing is rewritten."""
        files = [sections(text) for text in streams]
        declared = [section for file in files for section in file or ()]
        return cls([] if None in files else sections(domain) or [], declared, facts, {})

    def streams(self) -> list[Tree]:
        """The streams and rules."""
        return [section for section in self.declared if section[0] in (":stream", ":rule")]

    def changed(self) -> set[str]:
        """The predicates that actions add or delete."""
        return {atom[0] for section in self.domain for atom in atoms_at(section, ":effect")}

    def texts(self) -> tuple[str, list[str]]:
        """The domain and the stream files."""
        domain = written(["define", ["domain", "rewritten"], *self.domain])
        return domain, [written(["define", ["stream", "rewritten"], *self.declared])]

    def drop_idle_faults(self, goal: str) -> bool:
        """Drops each `:derived` that has an undeclared variable and that nothing uses, and says if there was one."""

        def is_idle(rule: Tree) -> bool:
            match rule:
                case [":derived", [str(name), *parameters], body] if set(_free(body)) - set(words(parameters)):
                    users = [section for section in self.domain if section is not rule and section[0] != ":predicates"]
                    return name not in words([*users, *self.declared]) and f"({name}" not in goal
            return False

        count = len(self.domain)
        self.domain = [section for section in self.domain if not is_idle(section)]
        return len(self.domain) < count


def _free(formula: Tree | str) -> Iterator[str]:
    match formula:
        case ["exists" | "forall", variables, body]:
            yield from set(_free(body)) - set(words(variables))
        case list():
            for part in formula:
                yield from _free(part)
        case _ if formula.startswith("?"):
            yield formula
