"""The reports that the command writes, opened and used in headless Chromium."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

EXAMPLES = Path(__file__).parents[1] / "examples"
AWKWARD = '<b>&"北京</script>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# The labels that reach out of their picture, as the browser sets them.
CLIPPED = """() => [...document.querySelectorAll("svg text")].filter((text) => {
    const [inner, outer] = [text, text.ownerSVGElement].map((e) => e.getBoundingClientRect());
    return inner.left < outer.left || inner.right > outer.right
        || inner.top < outer.top || inner.bottom > outer.bottom;
}).map((text) => text.textContent)"""

# Each leaf's label and the colour of its branch. Both are drawn from top to bottom.
LEAF_COLOURS = """(root) => {
    const labels = root.querySelectorAll("g:has(> [data-node]) ~ text");
    return [...labels].slice(0, root.querySelector("input").max).map((label, tip) => [
        label.textContent, getComputedStyle(root.querySelector(`[data-node="${tip}"]`)).stroke]);
}"""


@pytest.fixture
def engine_labels(command):
    return lambda *arguments: json.loads(command("cluster", *arguments, "--json"))["labels"]


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def shown_sizes(page):
    rows = [row.split() for row in page.locator(".cut-panel tbody tr").all_inner_texts()]
    return {int(cluster): int(size.replace(",", "")) for cluster, size, _ in rows}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def report(browser, command, tmp_path):
    """Opens a command's report. Any console message, request or clipped label fails the test."""
    path, problems = tmp_path / "report.html", []
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_report(*arguments):
        command(*arguments, "--report", path)
        page.goto(path.as_uri())
        assert page.evaluate(CLIPPED) == []
        return page

    yield open_report
    page.close()
    assert problems == []


@pytest.fixture
def points(tmp_path):
    """Forty named points, some of them equal, in an order unlike the tree's."""
    values = np.random.default_rng(1).integers(0, 9, size=(40, 2))
    rows = [[f"point {row}", *pair] for row, pair in enumerate(values)]
    return write_table(tmp_path / "points.csv", ["name", "x", "y"], rows)


@pytest.mark.parametrize("linkage", ["ward", "single", "centroid", "divisive"])
def test_the_keyboard_gives_the_engines_clusters_and_colours(
    report, engine_labels, points, linkage
):
    job = [points, "--linkage", linkage]
    page = report("cluster", *job, "--clusters", 3)
    assert shown_sizes(page) == Counter(engine_labels(*job, "--clusters", 3))
    page.get_by_role("slider").focus()
    for key, clusters in [
        ("ArrowRight", 4),
        ("Home", 1),
        ("ArrowRight", 2),
        ("End", 40),
        ("ArrowLeft", 39),
    ]:
        page.keyboard.press(key)
        labels = engine_labels(*job, "--clusters", clusters)
        assert shown_sizes(page) == Counter(labels)
        swatches = page.locator(".swatch").evaluate_all(
            "all => all.map((e) => getComputedStyle(e).backgroundColor)"
        )
        expected = {f"point {row}": swatches[label] for row, label in enumerate(labels)}
        assert dict(page.locator(".movable-cut").evaluate(LEAF_COLOURS)) == expected


def test_dragging_to_a_height_gives_the_engines_cut_there(report, engine_labels):
    iris = EXAMPLES / "iris.csv"
    page = report("cluster", iris, "--clusters", 2)
    picture = page.locator(".movable-cut svg")

    def point_at(text):
        picture.get_by_text(text, exact=True).first.hover()

    point_at("2 clusters")
    page.mouse.down()
    for height in [10, 5]:
        point_at(str(height))
        assert shown_sizes(page) == Counter(engine_labels(iris, "--height", height))
    page.mouse.up()
    dropped = shown_sizes(page)
    point_at("20")
    assert shown_sizes(page) == dropped
    page.keyboard.press("ArrowRight")
    assert len(shown_sizes(page)) == len(dropped) + 1


def test_pieces_under_the_least_size_are_in_no_cluster(report, tmp_path):
    table = write_table(tmp_path / "t.csv", ["x"], [[x] for x in [90, 0, 1, 2.5, 20, 21, 23]])
    page = report("cluster", table, "--linkage", "average", "--clusters", 2, "--min-size", 2)
    assert shown_sizes(page) == {0: 3, 1: 3, -1: 1}


def test_weights_decide_the_least_size_and_the_rows_keep_their_names(report, tmp_path):
    rows = [["Ani", 0, 1.5], ["Budi", 1, 0.5], ["Citra", 20, 2.25], ["Dewi", 90, 0.25]]
    table = write_table(tmp_path / "t.csv", ["name", "x", "w"], [*rows, ["Eka", 200, 0.5]])
    page = report("cluster", table, "--weights", "w", "--clusters", 2, "--min-size", 2)
    labels = page.locator(".movable-cut svg text").all_text_contents()
    assert {"Ani", "Budi", "Citra", "Dewi", "Eka"} <= set(labels)
    assert page.locator(".cut-panel th").all_text_contents() == ["cluster", "weight", "share"]
    sizes = [row.split()[:2] for row in page.locator(".cut-panel tbody tr").all_inner_texts()]
    assert sizes == [["0", "2"], ["1", "2.25"], ["-1", "0.75"]]


def test_a_report_on_a_million_rows_is_small_and_its_cut_exact(report, engine_labels, tmp_path):
    values = np.random.default_rng(2).normal(size=1_000_000).round(4)
    table = write_table(tmp_path / "t.csv", ["x"], values[:, None].tolist())
    page = report("cluster", table, "--clusters", 3)
    assert (tmp_path / "report.html").stat().st_size < 3_000_000
    page.get_by_role("slider").fill("17")
    assert shown_sizes(page) == Counter(engine_labels(table, "--clusters", 17))


def test_labels_stay_text(report, tmp_path):
    rows = [[f"{AWKWARD}{row % 2}", row % 5, row % 2, f"{AWKWARD}{row}"] for row in range(20)]
    header = [f"{AWKWARD}{name}" for name in ["kind", "x", "y", "name"]]
    table, model = write_table(tmp_path / "t.csv", header, rows), tmp_path / "model.json"
    for job in [
        ["cluster", table, "--label", header[3]],
        ["bin", table, "--target", header[2], "--model", model],
        ["drift", model, table, "--by", header[0]],
    ]:
        page = report(*job)
        assert page.locator("b").count() == 0
        assert page.locator("svg text", has_text=AWKWARD).count() > 0
        assert page.locator("td, th", has_text=AWKWARD).count() > 0


def test_the_bin_report_ranks_every_column_and_fits_a_printed_page(report, command):
    job = ["bin", EXAMPLES / "loans.csv", "--target", "default", "--max-correlation", 0.1]
    columns = json.loads(command(*job, "--json"))["columns"]
    ranked = [column["name"] for column in sorted(columns, key=lambda column: -column["iv"])]
    page = report(*job)
    assert page.locator("table").first.locator("td:first-child").all_inner_texts() == ranked
    headings = ["Settings", "Notices", "Redundant groups", *ranked, "Terms"]
    assert page.locator("h2").all_inner_texts() == headings
    assert page.get_by_role("img").count() == len(ranked)

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") == 680
