"""Takes a noisy depth image of a scene in MuJoCo, as a 16-bit PNG in millimetres. It needs no graphics card."""

import argparse

import mujoco
import numpy as np
import tampr
import tampr.mujoco
from PIL import Image

WIDTH, HEIGHT, FOCAL_LENGTH = 320, 240, 240.0
# The camera's optical frame: it faces the robot, and looks down on the table.
POSE = tampr.pose([1.2, 0.0, 1.0], [-2.5, 0.0, np.pi / 2])
NOISE = 0.001
# Rays pass through the geoms of group 3, which only mark things.
GROUPS = np.array([1, 1, 1, 0, 0, 0], np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene")
    parser.add_argument("image")
    options = parser.parse_args()
    world = tampr.mujoco.World(tampr.Scene.load(options.scene))

    rows, columns = np.indices((HEIGHT, WIDTH))
    pixels = np.stack([columns - (WIDTH - 1) / 2, rows - (HEIGHT - 1) / 2, np.full_like(rows, FOCAL_LENGTH)], axis=-1)
    # Each ray goes one metre ahead, so the multiple of it at which it meets something is a depth.
    rays, origin = pixels.reshape(-1, 3) / FOCAL_LENGTH @ POSE[:3, :3].T, POSE[:3, 3].copy()
    depths = np.array([mujoco.mj_ray(world.model, world.data, origin, ray, GROUPS, 1, -1, None) for ray in rays])
    measured = np.where(depths > 0, depths + np.random.default_rng(0).normal(0, NOISE, len(depths)), 0)
    Image.fromarray(np.round(1000 * measured).astype(np.uint16).reshape(HEIGHT, WIDTH)).save(options.image)


if __name__ == "__main__":
    main()
