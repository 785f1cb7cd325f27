"""The kinds of task that can be simulated, and the generated scenes of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import tampr
import tomllib


@dataclass(frozen=True)
class Kind:
    family: str
    size: int
    # If given, only scenes whose jointed bodies all have this kind of joint are taken.
    joint: str | None = None

    def scenes(self, size: int, first: int) -> Iterator[tuple[int, tampr.Scene]]:
        """Each scene with its seed, from the seed `first` on."""
        for seed in count(first):
            scene = tampr.generate(self.family, size, seed)
            jointed = tomllib.loads(scene.text or "").get("jointed", [])
            if self.joint is None or all(table["joint"]["kind"] == self.joint for table in jointed):
                yield seed, scene


KINDS = {
    "doors": Kind("cabinets", 1, "hinge"),
    "drawers": Kind("cabinets", 1, "slide"),
    "turning": Kind("turning", 2),
    "pushing": Kind("pushing", 3),
    "stacking": Kind("stacking", 3),
    "bridges": Kind("bridges", 3),
    "shelf": Kind("shelf", 8),
}
