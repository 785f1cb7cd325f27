"""Every relative link in the README, the changelog and the manual leads to a file, and to a heading if it names one."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\(<?([^)>\s]+)>?\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield target, (page.parent / path if path else page).resolve(), anchor


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [link for link, file, anchor in links(page) if not file.exists() or anchor and anchor not in anchors(file)]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for _, file, _ in links(ROOT / "README.md")}
    assert [page.name for page in MANUAL if page.resolve() not in listed] == []
