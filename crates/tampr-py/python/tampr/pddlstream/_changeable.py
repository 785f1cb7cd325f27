"""Rewrites streams that deal in facts which actions change, into static streams and derived predicates."""

from __future__ import annotations

from tampr.pddlstream._draft import Draft
from tampr.pddlstream._text import Tree, atoms, atoms_at, fields, words
from tampr.pddlstream.language import exogenous


def separate_certified(draft: Draft) -> bool:
    """Splits each predicate that streams certify and actions change, and says if there was one.

    `P` is then derived: it holds if `P/added` does, or if `P/sampled` does and `P/deleted` does not.
    """
    changed = draft.changed()
    inputs = [fields(stream).get(key, []) for stream in draft.streams() for key in (":domain", ":fluents")]
    changed -= set(words([*inputs, *(section for section in draft.declared if section not in draft.streams())]))
    certified = (atom for stream in draft.streams() for atom in atoms_at(stream, ":certified"))
    shared = {atom[0]: len(atom) - 1 for atom in certified if atom[0] in changed}
    if not shared:
        return False

    def effect(tree: Tree) -> Tree:
        match tree:
            case ["and", *parts]:
                return ["and", *map(effect, parts)]
            case [("when" | "forall") as keyword, scope, inner]:
                return [keyword, scope, effect(inner)]
            case ["not", [str(name), *arguments]] if name in shared:
                return ["and", ["not", [f"{name}/added", *arguments]], [f"{name}/deleted", *arguments]]
            case [str(name), *arguments] if name in shared:
                return [f"{name}/added", *arguments]
        return tree

    for action in draft.domain:
        if ":effect" in fields(action):
            _set(action, ":effect", effect(fields(action)[":effect"]))
    for stream in draft.streams():
        gives = atoms_at(stream, ":certified")
        _set(stream, ":certified", _renamed(gives, shared, "sampled"))
    for name, arity in shared.items():
        head, added, sampled, deleted = (_head(name, arity, kind) for kind in ("", "/added", "/sampled", "/deleted"))
        holds = ["and", sampled, ["not", deleted]] if deleted[0] in draft.changed() else sampled
        draft.domain += [[":derived", head, added], [":derived", head, holds]]
        draft.stated_names |= {added[0]: name, sampled[0]: name, deleted[0]: None}
    draft.facts = [(f"{name}/added" if name in shared else name, values) for name, values in draft.facts]
    return True


def separate_awaited(draft: Draft) -> bool:
    """Takes the changeable facts out of the domains of streams, and says if there were any.

    A predicate is *conditional* if such a stream certifies it, directly or through other streams. Streams then use
    `P/ever`, which says that `P` can hold. `P` is derived: from `P/given` for an initial fact, or from a record of the
    call that certified it, together with that call's domain.
    """
    streams, changed = draft.streams(), draft.changed()
    awaited = sorted({atom[0] for stream in streams for atom in atoms_at(stream, ":domain")} & changed)
    if not awaited:
        return False
    if exogenous.REPLACE_STREAM or not exogenous.EXOGENOUS_AXIOMS:
        raise NotImplementedError(
            f"a stream's domain has `{awaited[0]}`, which an action changes: that is supported only with "
            "`EXOGENOUS_AXIOMS = True` and `REPLACE_STREAM = False` in `language.exogenous`"
        )
    conditional = _conditional(streams, changed)
    for name, arity in conditional.items():
        draft.domain.append([":derived", _head(name, arity), _head(name, arity, "/given")])
        draft.stated_names |= dict.fromkeys([f"{name}/ever", f"{name}/given"], draft.stated_names.get(name, name))
    for section in draft.declared:
        if section[0] in (":function", ":predicate"):
            section[2:] = [_renamed(list(atoms(part)), conditional, "ever") for part in section[2:]]
    for number, stream in enumerate(streams):
        needs, gives = atoms_at(stream, ":domain"), atoms_at(stream, ":certified")
        variables = list(dict.fromkeys(word for word in words(needs + gives) if word.startswith("?")))
        record = [f"call/{number}", *variables]
        draft.stated_names[record[0]] = None
        derived = [atom for atom in gives if atom[0] in conditional]
        for name, *arguments in derived:
            head = _head(name, len(arguments))
            same = (["=", *pair] for pair in zip(head[1:], arguments, strict=True))
            draft.domain.append([":derived", head, ["exists", variables, ["and", record, *same, *needs]]])
        _set(stream, ":domain", _renamed([atom for atom in needs if atom[0] not in changed], conditional, "ever"))
        _set(stream, ":certified", _renamed([*gives, record] if derived else gives, conditional, "ever"))
    draft.facts = [
        (name + kind, values)
        for name, values in draft.facts
        for kind in (("/ever", "/given") if name in conditional else ("",))
    ]
    return True


def _conditional(streams: list[Tree], changed: set[str]) -> dict[str, int]:
    """The conditional predicates, with their numbers of arguments."""
    found: dict[str, int] = {}
    for _ in streams:
        for stream in streams:
            if any(atom[0] in changed or atom[0] in found for atom in atoms_at(stream, ":domain")):
                found |= {atom[0]: len(atom) - 1 for atom in atoms_at(stream, ":certified")}
    return found


def _head(name: str, arity: int, kind: str = "") -> Tree:
    return [name + kind, *(f"?argument/{index}" for index in range(arity))]


def _renamed(conjuncts: list[Tree], names: dict[str, int], kind: str) -> Tree:
    return ["and", *([f"{name}/{kind}" if name in names else name, *rest] for name, *rest in conjuncts)]


def _set(section: Tree, key: str, value: Tree) -> None:
    if key in fields(section):
        section[section.index(key) + 1] = value
