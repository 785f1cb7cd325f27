"""A task-and-motion planner that proves every motion clear.

Get a `Scene` from `Scene.load` or build one in code, and hand it to a `Planner`. Units are metres, radians and
seconds, and z is up.
"""

from tampr import actions, pddl
from tampr._collect import collect_experience
from tampr._description import (
    Body,
    Box,
    Capsule,
    ContactGripper,
    Cylinder,
    Furniture,
    Hinge,
    ParallelGripper,
    Part,
    Region,
    Robot,
    Slide,
    Sphere,
    Stroke,
    Tolerance,
)
from tampr._errors import Error, InputError, NoPath, NoPlan, Violation
from tampr._native import __version__
from tampr._native.experience import Experience, Practice
from tampr._native.generate import builtin_urdf, families, generate
from tampr._native.motion import PreparedRobot, Workspace
from tampr._native.planning import Cancellation, Plan, Planner, Replay, Step, Trajectory
from tampr._native.scene import Mesh, PointCloud, Scene, pose
from tampr._records import (
    Adjustment,
    Cause,
    Contact,
    Family,
    FreeMotion,
    Motion,
    Progress,
    Run,
    ScheduledStep,
    Stats,
    Wait,
)
from tampr._sweep import sweep

__all__ = [
    "Adjustment",
    "Body",
    "Box",
    "Cancellation",
    "Capsule",
    "Cause",
    "Contact",
    "ContactGripper",
    "Cylinder",
    "Error",
    "Experience",
    "Family",
    "FreeMotion",
    "Furniture",
    "Hinge",
    "InputError",
    "Mesh",
    "Motion",
    "NoPath",
    "NoPlan",
    "ParallelGripper",
    "Part",
    "Plan",
    "Planner",
    "PointCloud",
    "Practice",
    "PreparedRobot",
    "Progress",
    "Region",
    "Replay",
    "Robot",
    "Run",
    "Scene",
    "ScheduledStep",
    "Slide",
    "Sphere",
    "Stats",
    "Step",
    "Stroke",
    "Tolerance",
    "Trajectory",
    "Violation",
    "Wait",
    "Workspace",
    "__version__",
    "actions",
    "builtin_urdf",
    "collect_experience",
    "families",
    "generate",
    "pddl",
    "pose",
    "sweep",
]
