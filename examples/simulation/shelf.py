"""Executes plans for generated shelf scenes in MuJoCo. It is short for `run.py shelf`, and has the same options."""

import sys

import run

if __name__ == "__main__":
    sys.exit(run.main(["shelf", *sys.argv[1:]]))
