"""Aliases for annotations. Only type checkers import this, so that the command starts without NumPy."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = Sequence[float] | NDArray[Any]
Rows: TypeAlias = Sequence[Numbers] | NDArray[Any]
File: TypeAlias = str | PathLike[str]
Axis: TypeAlias = Literal["+x", "+y", "+z", "-x", "-y", "-z"]
