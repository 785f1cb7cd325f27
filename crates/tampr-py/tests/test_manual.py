"""The manual's examples run, page by page, in a folder that holds the repository's own scenes, robots and domains."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import tomllib

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples(language):
    blocks = {page.name: re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL) for page in PAGES}
    return [pytest.param(blocks, id=name) for name, blocks in blocks.items() if blocks]


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    for folder in ["scenes", "crates/tampr-scene/robots", "crates/tampr-operators/domains"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("blocks", examples("python"))
def test_python(blocks):
    names = {}
    for number, block in enumerate(blocks, 1):
        exec(compile(block, f"example {number}", "exec"), names)  # noqa: S102


@pytest.mark.parametrize("blocks", examples("sh"))
def test_commands(blocks):
    """Those that build or install are what brought the tests this far. `tests/ros` runs those that need a robot."""
    if any("examples/ros" in block for block in blocks):
        pytest.skip("this page is run in a network namespace")
    blocks = [block for block in blocks if not re.search(r"^(cargo|pip) |tampr ros", block, re.MULTILINE)]
    script = 'tampr() { "$PYTHON" -m tampr "$@"; }\n' + "".join(blocks)
    subprocess.run(["bash", "-ec", script], env={**os.environ, "PYTHON": sys.executable}, check=True)


def test_the_schema_takes_every_scene_and_refuses_a_wrong_key(command):
    validator = jsonschema.Draft202012Validator(json.loads(command("schema").stdout))
    for file in [*ROOT.glob("scenes/*.toml"), *ROOT.glob("tests/*/*.toml")]:
        scene = tomllib.loads(file.read_text("utf-8"))
        validator.validate(scene)
        assert not validator.is_valid({**scene, "regions": []})
