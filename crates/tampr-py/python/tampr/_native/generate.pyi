from tampr._native.scene import Scene
from tampr._records import Family
from tampr._types import File

__all__ = ["builtin_urdf", "families", "generate"]

def generate(
    family: str,
    size: int | None = None,
    seed: int = 0,
    *,
    turn: float = 0.0,
    robot: File | None = None,
    folder: File = ...,
) -> Scene: ...
def families() -> dict[str, Family]: ...
def builtin_urdf(name: str) -> str: ...
