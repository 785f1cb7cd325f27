"""The manual's examples run."""

import re
import shutil

import pytest


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/streams.md", "docs/operators.md", "docs/uncertainty.md"]
)
def test_the_examples_run_in_order(page, root, tmp_path, monkeypatch):
    shutil.copytree(root / "scenes", tmp_path / "scenes")
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL), {}
    assert examples
    for number, example in enumerate(examples, 1):
        exec(compile(example, f"example {number}", "exec"), names)  # noqa: S102
