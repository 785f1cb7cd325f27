from collections.abc import Sequence
from pathlib import Path
from typing import final

from tampr._records import Run
from tampr._types import File

__all__ = ["Ledger", "measure"]

@final
class Ledger:
    def __new__(
        cls, scenes: File, planners: Sequence[str], seeds: int, time_limit: float, experience: File | None, output: File
    ) -> Ledger: ...
    def __len__(self) -> int: ...
    def arguments(self, index: int) -> tuple[str, str, Path, Path | None, int, float]: ...
    def record(self, index: int, measurement: str) -> None: ...
    def close(self) -> list[Run]: ...

def measure(planner: str, text: str, folder: File, experience: File | None, seed: int, time_limit: float) -> str: ...
