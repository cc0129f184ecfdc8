"""`./run site`: every page is built, and works in Chromium from a folder, with no network."""

import subprocess
import sys
from urllib.parse import unquote, urldefrag

import nbformat
import pytest
from browser.lab import CHROMIUM, FLAGS, PATIENCE_S
from bs4 import BeautifulSoup
from build_site import LESSONS, MANUAL
from playwright.sync_api import expect, sync_playwright
from static_site import explorers
from static_site.markup import Markup, page_name
from static_site.pages import site_files
from support import CHECKOUT

from avrkit.host.files import write_new

pytestmark = pytest.mark.xdist_group("site")
PHONE = {"width": 390, "height": 800}
# What sticks out of the screen, and is in no box that scrolls.
CUT_OFF = """() => [...document.querySelectorAll("main *")]
    .filter((x) => x.getBoundingClientRect().right > 391 && !x.closest(".scrolls"))
    .map((x) => x.outerHTML.slice(0, 200))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Only lesson 1's explorer is recorded, since that runs the lesson."""

    def record(lesson):
        return explorers.record(lesson) if lesson.cells[0].source.startswith("# 1. ") else {}

    folder = tmp_path_factory.mktemp("site")
    files = site_files(LESSONS, MANUAL, record)
    write_new({folder / name: content for name, content in files.items()}, False, "")
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {
        path.name: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for path in site.glob("*.html")
    }


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium: apt-get install chromium")
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())


@pytest.fixture
def tab(browser):
    tab, errors, asked = browser.new_page(offline=True), [], []
    tab.set_default_timeout(1000 * PATIENCE_S)
    tab.on("pageerror", lambda error: errors.append(error.stack))
    tab.on("request", lambda request: asked.append(request.url))
    yield tab
    tab.close()
    assert errors == [url for url in asked if url.startswith("http")] == []


def broken_links(pages):
    def leads_somewhere(name, link):
        target, anchor = urldefrag(unquote(link))
        page = pages.get(target or name)
        return page and (not anchor or page.find(id=anchor))

    return [
        (name, link["href"])
        for name, page in pages.items()
        for link in page.find_all("a", href=True)
        if "://" not in link["href"] and not leads_somewhere(name, link["href"])
    ]


def raw_tex(page):
    """Prose that still has a dollar sign, and commands that MathML did not take."""
    prose = [x for x in page.find_all(string=True) if "$" in x]
    left = [x for x in prose if not x.find_parent(["pre", "code", "script"])]
    return left + [x.text for x in page.find_all("math") if "\\" in x.text]


@pytest.mark.parametrize("link", ["b.html", "a.html#missing", "../docs/a.md"])
def test_a_broken_link_is_found(link):
    page = BeautifulSoup(f'<h1 id="here"></h1><a href="#here"/><a href="{link}"/>', "html.parser")
    assert broken_links({"a.html": page}) == [("a.html", link)]


@pytest.mark.parametrize("text", ["$x^2 is open", r"$\nonsense x$"])
def test_raw_tex_is_found(text):
    assert raw_tex(BeautifulSoup(Markup()(text), "html.parser"))


def test_every_link_leads_somewhere_and_every_formula_is_set(pages):
    assert broken_links(pages) == []
    assert [text for page in pages.values() for text in raw_tex(page)] == []
    assert pages["09_rsr.html"].find("msub")


def test_the_contents_list_every_page_and_this_ones_sections(pages):
    page = pages["07_karatsuba.html"]
    sections = {f"#{heading['id']}" for heading in page.select("main h2")}
    assert {link["href"] for link in page.select(".contents a")} == pages.keys() | sections
    in_the_map = {link["href"] for link in pages["index.html"].select("table a")}
    assert in_the_map == {page_name(path.stem) for path in LESSONS[1:]}


def test_every_figure_is_there_without_scripts(pages):
    for path in LESSONS:
        outputs = [x for cell in nbformat.read(path, 4).cells for x in cell.get("outputs", ())]
        figures = sum("image/svg+xml" in output.get("data", {}) for output in outputs)
        images = pages[page_name(path.stem)].find_all("img")
        assert len(images) == figures
        assert all(image["alt"].startswith("<Figure: ") for image in images)


def test_a_figure_hovers_and_zooms_and_a_predictions_answer_is_folded(site, tab):
    tab.goto((site / "index.html").as_uri())
    figure = tab.locator(".figure").first
    figure.scroll_into_view_if_needed()
    dot = figure.locator(".scatterlayer .point").first
    dot.hover(force=True)
    expect(figure.locator(".hovertext")).to_contain_text("a[")
    x_range = "document.querySelector('.js-plotly-plot').layout.xaxis.range.join()"
    before, box = tab.evaluate(x_range), dot.bounding_box()
    tab.mouse.down()
    tab.mouse.move(box["x"] - 90, box["y"] + 60, steps=3)
    tab.mouse.up()
    tab.wait_for_function(f"{x_range} !== '{before}'")

    answer = tab.get_by_text("stores by rows: 20")
    expect(answer).to_be_hidden()
    tab.get_by_text("Predict, then see the output").first.click()
    expect(answer).to_be_visible()


def test_the_explorer_steps_with_no_python(site, tab):
    tab.goto((site / "01_instructions.html").as_uri())
    explorer = tab.locator(".ax-explorer")
    expect(explorer).to_contain_text("movw")
    expect(explorer.get_by_label("Method")).to_be_disabled()
    explorer.press("End")
    expect(explorer.locator(".ax-verdict")).to_contain_text("the result is right")
    at_the_end = explorer.inner_text()
    explorer.press("ArrowLeft")
    expect(explorer).not_to_have_text(at_the_end, use_inner_text=True)


@pytest.mark.parametrize(
    "names",
    [
        pytest.param(["index.html", "09_rsr.html", "kernels.html"], id="some"),
        pytest.param(
            [page_name(path.stem) for path in LESSONS + MANUAL],
            id="all",
            marks=pytest.mark.exhaustive,
        ),
    ],
)
def test_nothing_is_cut_off_on_a_phone(site, tab, names):
    tab.set_viewport_size(PHONE)
    for name in names:
        tab.goto((site / name).as_uri())
        expect(tab.locator(".contents nav")).to_be_hidden()
        tab.evaluate("document.querySelectorAll('main details').forEach((x) => x.open = true)")
        assert tab.evaluate(CUT_OFF) == [], name
    tab.evaluate("document.querySelector('main p').style.width = '500px'")
    assert tab.evaluate(CUT_OFF)


@pytest.mark.exhaustive
def test_the_command_records_every_explorer(tmp_path):
    subprocess.run([sys.executable, CHECKOUT / "tools/build_site.py", tmp_path], check=True)
    for path in LESSONS:
        html = (tmp_path / page_name(path.stem)).read_text(encoding="utf-8")
        assert html.count('<div class="recorded">') == path.read_text().count('"<Explorer of ')
