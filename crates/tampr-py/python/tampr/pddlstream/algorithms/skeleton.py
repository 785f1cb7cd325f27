"""A part of PDDLStream's own solver, which raises an error when it is called."""

from tampr.pddlstream._options import internal

SkeletonQueue = internal("SkeletonQueue")
