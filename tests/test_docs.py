import re
import runpy

import pytest
from support import CHECKOUT

import avrkit

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def test_the_readmes_table_is_fresh():
    fresh = runpy.run_path(CHECKOUT / ".ci/refresh.py")["fresh_readme"]()
    assert "| karatsuba | 192 |" in fresh
    assert PAGES[0].read_text(encoding="utf-8") == fresh, "run ./run refresh"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_the_manual_names_everything_public():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES[1:])
    assert [name for name in (*avrkit.__all__, *avrkit.sizes()) if f"`{name}" not in manual] == []
