from collections.abc import Sequence

__all__ = ["run"]

def run(line: Sequence[str], launcher: Sequence[str]) -> int: ...
