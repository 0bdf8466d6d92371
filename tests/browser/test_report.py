"""The report as a file in Chromium, and the page that hands it out."""

import hashlib
import json
import re

import pytest
from playwright.sync_api import expect

from pages.server.demo import demo_datasets
from privacy_core.presentation.report import render_report
from tests.browser.driver import PATIENCE
from tests.pages.cohorts import SMALL_RUN, csv, patients
from tests.report.paper import pages_of
from tests.report.planted import IMAGE, MARKDOWN, SCRIPT, planted_run

COPY = csv("copy.csv", patients(0))
A4_IN_POINTS = pytest.approx((595, 842), abs=1.5)


@pytest.fixture(scope="module")
def assessment():
    return planted_run().assessment


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report from disk, and fails the test if it asks for anything else or logs a fault."""
    page, file, events = browser.new_page(offline=True), tmp_path / "report.html", []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))

    def open_report(report):
        file.write_text(report, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert [event for event in events if not event.startswith("blob:")] == [file.as_uri()]


def made(visitor, document):
    """The bytes of "brief" or "report"."""
    content = visitor.click(f"Make the {document}").download(f"Download the {document}")
    visitor.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    visitor.settle()
    return content


def pages_in(pdf):
    return [tuple(map(float, box)) for box in re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf)]


def test_it_opens_offline_draws_every_chart_keeps_names_as_text_and_prints_on_a4(opened, assessment):
    page = opened(
        render_report(assessment.model_copy(update={"title": SCRIPT, "author": IMAGE, "notes": MARKDOWN}))
    )
    assert page.title() == SCRIPT
    expect(page.locator(".notes")).to_have_text(MARKDOWN)
    charts = page.locator(".chart").count()
    assert charts >= 15
    expect(page.locator(".chart:has(.cartesianlayer .trace)")).to_have_count(charts)
    assert "</script>" in "".join(page.locator(".legendtext").all_text_contents())
    assert page.locator("img, .chart a[href]").count() == 0
    # Anything wider than its sheet would make Chromium shrink every page, or be cut off.
    assert (
        page.evaluate(
            "[...document.querySelectorAll('section')].filter(s => s.scrollWidth > s.clientWidth + 1).map(s => s.id)"
        )
        == []
    )

    page.locator(".chart").first.hover()
    with page.expect_download() as started:
        page.locator(".modebar-btn").first.click()
    assert started.value.path().read_bytes().startswith(b"\x89PNG")

    sheets = pages_in(page.pdf(prefer_css_page_size=True))
    assert len(sheets) > 10
    assert all(sheet == A4_IN_POINTS for sheet in sheets)


def test_page_one_holds_ten_generators(opened, assessment):
    generators = [
        assessment.generators[number % 3].model_copy(update={"name": f"Generator of vendor {number}"})
        for number in range(10)
    ]
    ten = assessment.model_copy(update={"generators": generators, "privacy_models": None, "differences": ()})
    page = opened(
        render_report(ten.model_copy(update={"title": "A title that runs on " * 5, "notes": "Notes"}))
    )
    page.add_style_tag(content=".details { display: none }")
    assert len(pages_in(page.pdf(prefer_css_page_size=True))) == 1


def with_a_copy(visitor):
    return (
        visitor.load([csv("real.csv", patients(0))], [COPY], [csv("held.csv", patients(1))])
        .set(**SMALL_RUN)
        .run()
    )


def test_the_page_hands_out_each_file_and_what_was_typed_follows_the_result(visitor, new_visitor):
    visitor.open("report").sees("There are no results yet")
    with_a_copy(visitor).go("Report").enter("Title", MARKDOWN).enter("Your name", "Data office").settle()
    visitor.answer(lambda: visitor.choose("Access", "Controlled")).unfold("Record the committee's decision")
    visitor.answer(lambda: visitor.choose("Decision on copy", "Not approved")).open("report")
    expect(visitor.page.get_by_label("Title", exact=True)).to_have_value(MARKDOWN)
    # Straight from a box to a button, as people do.
    visitor.page.get_by_label("Notes", exact=True).fill("For one partner only.")
    report = made(visitor, "report").decode()
    for text in (
        MARKDOWN,
        "Data office",
        "For one partner only.",
        "copy gives patients away",
        "Descriptions tried: ",
    ):
        assert text in report
    visitor.page.get_by_label("Purpose", exact=True).fill("Teaching")
    saved, results = (
        visitor.download("Download result.json"),
        visitor.settle().download("Download results.csv"),
    )
    assert b'"copy","leak"' in results
    assert json.loads(saved)["decision"]["ruling"] == "not_approved"
    assert b"P0-007" not in report.encode() + results + saved
    exposed = visitor.download("Download the exposed patients")
    assert b"CONFIDENTIAL" in exposed
    assert b"P0-007" in exposed

    other = new_visitor().reopen(saved).go("Report").sees("needs the patient data")
    expect(other.button("Download the exposed patients")).to_have_count(0)
    for label, text in {"Title": MARKDOWN, "Notes": "For one partner only.", "Purpose": "Teaching"}.items():
        expect(other.page.get_by_label(label, exact=True)).to_have_value(text)
    assert json.loads(other.download("Download result.json")) == json.loads(saved)
    other.unfold("Check a file").upload("outgoing", COPY).sees("copy.csv is, byte for byte").sees(
        "copy: leak"
    )
    other.upload("outgoing", (COPY[0], COPY[1] + b"\n")).sees("copy.csv was not assessed")


def test_a_saved_result_replaces_a_run_only_when_told_to_and_attempts_add_up(visitor, new_visitor):
    first = with_a_copy(new_visitor()).go("Report").download("Download result.json")
    visitor.load(
        [csv("real.csv", patients(0))], [csv("fresh.csv", patients(2))], [csv("held.csv", patients(1))]
    )
    visitor.set(**SMALL_RUN).run().go("Report").enter("Title", "Second try").settle()
    visitor.unfold("Attempts on this cohort").upload("earlier", ("first.json", first))
    visitor.sees("2 different releases have been tried").sees("New files: fresh")
    visitor.go("Data").upload("release", csv("other.csv", patients(3))).run().go("Report")
    visitor.unfold("Attempts on this cohort").sees("This is run 3").sees(
        "3 different releases have been tried"
    )

    visitor.open().upload("result", ("first.json", first)).sees("Replace your present results?")
    visitor.answer(lambda: visitor.click("Keep my results")).go("Report")
    expect(visitor.page.get_by_label("Title", exact=True)).to_have_value("Second try")
    visitor.open().upload("result", ("first.json", first)).click("Replace them").wait_for_results()
    visitor.sees("copy gives patients away")


def test_a_committee_goes_from_the_story_to_a_brief(visitor):
    visitor.open().click("Follow one patient's story").sees(re.compile(r"^1/\d$"))
    while not visitor.settle().button("See the results").count():
        visitor.answer(lambda: visitor.click("Next"))
    visitor.click("See the results").wait_for_results().click("Prepare the brief")
    visitor.sees("Release to decide on").settle().choose("Release to decide on", re.compile("^Noisy copy"))
    visitor.sees("Do not share this file").settle().page.get_by_label("Recipient", exact=True).fill(
        "A partner"
    )
    one, two = pages_of(made(visitor, "brief"))
    for text in ("Noisy copy", "A partner", "Do not share this file", "SIMULATED DATA"):
        assert text in one
    release = next(each for each in demo_datasets() if each.generator == "Noisy copy")
    assert hashlib.sha256(release.uploads[0].source.content).hexdigest() in one
    assert "Signature" in two
