"""PDDLStream's interface on tampr's planner: change `pddlstream` to `tampr.pddlstream` in a program's imports.

These modules only convert arguments and results. An option that is not supported raises `NotImplementedError`.
"""
