"""The exceptions. The native module raises them with Rust's messages, and sets their attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from tampr._native.planning import Plan
    from tampr._records import Contact


class Error(Exception):
    """The base of every exception of tampr's own."""

    __module__ = "tampr"


class InputError(Error, ValueError):
    """Input that cannot be used: the cause and, where it came from a file, the place."""

    __module__ = "tampr"
    message: str
    file: Path | None = None
    line: int | None = None


class NoPlan(Error):
    """Planning ended without a plan.

    `status` says how. For a scene, `report` is a plan with no steps, which has the causes and a replay.
    """

    __module__ = "tampr"
    status: str
    report: Plan | None = None


class NoPath(Error):
    """A motion query has no path. `contact` is what the start or the goal touches; without one, a path may exist."""

    __module__ = "tampr"
    contact: Contact | None = None


class Violation(Error):
    """A plan is invalid. `step` is the index of the step at fault, if the fault is in one.

    `kind` says which rule is broken, such as `collision` or `goal`.
    """

    __module__ = "tampr"
    step: int | None = None
    kind: str
