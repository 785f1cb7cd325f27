"""The folder in which programs keep their own pictures. The solvers draw none."""

from tampr.pddlstream._options import internal

VISUALIZATIONS_DIR = "visualizations/"

create_visualizations = internal("create_visualizations")
log_plans = internal("log_plans")
visualize_stream_plan = internal("visualize_stream_plan")
