"""The folder in which programs keep their own pictures. The solvers draw none."""

VISUALIZATIONS_DIR = "visualizations/"
