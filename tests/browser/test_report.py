"""The brief and annex as files in Chromium, and the page that hands them out and records the decision."""

import json
import re

import pytest
from playwright.sync_api import expect

from privacy_core import Settings, assess
from privacy_core.presentation.report import brief_html, render_report
from tests.browser.driver import PATIENCE
from tests.pages.cohorts import SMALL_RUN, csv, patients
from tests.report.paper import pages_of
from tests.report.planted import IMAGE, MARKDOWN, SCRIPT, planted_run

REAL, FRESH = csv("real.csv", patients(0)), csv("fresh.csv", patients(2))
COPY = csv("copy.csv", patients(0)[::-1])
HOLDOUT = csv("held.csv", patients(1, rows=120))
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


def made(visitor, *buttons):
    """The bytes behind these buttons of the dialog."""
    visitor.click("Make the brief")
    contents = [visitor.download(button) for button in buttons]
    visitor.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    visitor.settle()
    return contents


def pages_in(pdf):
    return [tuple(map(float, box)) for box in re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf)]


@pytest.mark.parametrize(("document", "most_pages"), [(brief_html, 2), (render_report, 8)])
def test_it_opens_offline_keeps_names_as_text_and_prints_on_a4(opened, assessment, document, most_pages):
    page = opened(document(assessment.model_copy(update={"title": SCRIPT, "author": IMAGE}), MARKDOWN))
    assert page.title() == SCRIPT
    expect(page.locator("main")).to_contain_text(IMAGE)
    assert page.locator("img, script").count() == 0
    # Anything wider than its sheet would make Chromium shrink every page, or be cut off.
    assert page.evaluate(
        "[...document.querySelectorAll('section')].every(s => s.scrollWidth <= s.clientWidth + 1)"
    )
    sheets = pages_in(page.pdf(prefer_css_page_size=True))
    assert 2 <= len(sheets) <= most_pages
    assert all(sheet == A4_IN_POINTS for sheet in sheets)


@pytest.fixture(scope="module")
def from_the_command(tmp_path_factory):
    """The result on a copy and a harmless release, as a steward might be handed it."""
    folder = tmp_path_factory.mktemp("assessed")
    for name, content in (REAL, COPY, FRESH, HOLDOUT):
        (folder / name).write_bytes(content)
    releases = {name: folder / f"{name}.csv" for name in ("copy", "fresh")}
    found = assess(folder / REAL[0], releases, holdout=folder / HOLDOUT[0], settings=Settings(**SMALL_RUN))
    return found.model_dump_json().encode()


def test_the_page_hands_out_each_file_and_what_was_typed_follows_the_result(visitor, new_visitor):
    visitor.load([REAL], [COPY], [HOLDOUT], **SMALL_RUN).run().go("Report")
    visitor.enter("Title", MARKDOWN).enter("Your name", "Data office").settle()
    visitor.answer(lambda: visitor.choose("Access", "Controlled")).open("report")
    expect(visitor.page.get_by_label("Title", exact=True)).to_have_value(MARKDOWN)
    # Straight from a box to a button, as people do.
    visitor.page.get_by_label("Notes", exact=True).fill("For one partner only.")
    annex = made(visitor, "The annex as HTML")[0].decode()
    for text in (MARKDOWN, "Data office", "For one partner only.", "Leak: records", "Descriptions tried: "):
        assert text in annex
    visitor.page.get_by_label("Legal basis or consent", exact=True).fill("Consent")
    saved, results = (
        visitor.download("Download result.json"),
        visitor.settle().download("Download results.csv"),
    )
    assert b'"copy","leak"' in results
    assert b"P0-007" not in annex.encode() + results + saved
    exposed = visitor.download("Download the exposed patients")
    assert b"CONFIDENTIAL" in exposed
    assert b"P0-007" in exposed

    visitor.answer(lambda: visitor.enter("Recipient", "\u0378 Ltd")).set(seed=3).go("Report")
    visitor.click("Make the brief")
    expect(visitor.page.get_by_role("dialog")).to_contain_text("This machine has no font for")
    assert "have changed since this run" in pages_of(visitor.download("Download the brief"))[0]

    other = new_visitor().reopen(saved).go("Report")
    expect(other.button("Download the exposed patients")).to_have_count(0)
    for label, text in {"Title": MARKDOWN, "Legal basis or consent": "Consent"}.items():
        expect(other.page.get_by_label(label, exact=True)).to_have_value(text)
    assert json.loads(other.download("Download result.json")) == json.loads(saved)


def card(visitor, name):
    named = visitor.page.get_by_text(name, exact=True)
    return visitor.main.get_by_test_id("stHorizontalBlock").filter(has=named)


def decide(visitor, name, ruling):
    if not visitor.page.get_by_role("combobox", name=f"Decision on {name}").count():
        visitor.answer(lambda: visitor.choose("Release to decide on", re.compile(f"^{name}")))
    return visitor.answer(lambda: visitor.choose(f"Decision on {name}", ruling))


def test_each_decision_stays_with_its_file_through_a_new_run_and_a_reopening(visitor, new_visitor):
    visitor.load([REAL], [COPY, FRESH], [HOLDOUT], **SMALL_RUN).run().go("Report")
    decide(visitor, "copy", "Not approved")
    reasons = visitor.page.get_by_label("Other conditions, or reasons")
    reasons.fill("It copies patients.")
    decide(visitor.answer(reasons.blur), "fresh", "Approved")
    expect(reasons).to_have_value("")

    visitor.go("Data").upload("release", csv("other.csv", patients(3))).run().sees("Not approved")
    saved = visitor.go("Report").download("Download result.json")
    assert json.loads(saved)["decision"]["ruling"] == "approved"

    later = new_visitor().reopen(saved)
    expect(card(later, "copy")).to_contain_text("Decision: Not approved")
    expect(card(later, "fresh")).to_contain_text("Decision: Approved")
    expect(card(later, "other")).not_to_contain_text("Decision")
    card(later, "copy").get_by_role("button", name="Report").click()
    later.sees("Decision on copy").settle()
    expect(later.page.get_by_label("Other conditions, or reasons")).to_have_value("It copies patients.")
    later.answer(lambda: later.choose("Release to decide on", re.compile("^other"))).sees("Decision on other")
    expect(later.page.get_by_label("Decided by")).to_have_count(0)


def test_the_outgoing_check_is_green_only_for_the_approved_file(visitor, from_the_command):
    def checks(file, answer, colour):
        alert = visitor.upload("outgoing", file).main.get_by_test_id(f"stAlertContent{colour}")
        expect(alert).to_contain_text(answer)
        expect(visitor.main.get_by_test_id("stAlertContentSuccess")).to_have_count(int(colour == "Success"))

    visitor.reopen(from_the_command).go("Report")
    checks(FRESH, "no decision on it is recorded", "Warning")
    checks(COPY, "no decision on it is recorded", "Error")
    decide(visitor, "fresh", "Not approved")
    checks(FRESH, "did not approve", "Error")
    decide(visitor, "fresh", "Approved with conditions")
    visitor.answer(visitor.main.get_by_text("It is labelled as synthetic").click)
    checks(("renamed.csv", FRESH[1]), "Condition: It is labelled as synthetic", "Success")
    checks((FRESH[0], FRESH[1] + b"\n"), "was not assessed", "Error")
    checks(REAL, "real patients", "Error")
    decide(visitor, "copy", "Approved")
    checks(COPY, "the approved file, but it leaks", "Warning")


def test_a_saved_result_replaces_a_run_only_when_told_to_and_attempts_add_up(visitor, from_the_command):
    first = from_the_command
    visitor.load([REAL], [csv("second.csv", patients(4))], [HOLDOUT], **SMALL_RUN).run().go("Report")
    visitor.enter("Title", "Second try").settle()
    visitor.unfold("Attempts on this cohort").upload("earlier", ("first.json", first))
    visitor.sees("3 different releases have been tried").sees("New files: second")
    visitor.go("Data").upload("release", csv("other.csv", patients(3))).run().go("Report")
    visitor.unfold("Attempts on this cohort").sees("This is run 3").sees(
        "4 different releases have been tried"
    )

    visitor.open().upload("result", ("first.json", first)).sees("Replace your present results?")
    visitor.answer(lambda: visitor.click("Keep my results")).go("Report")
    expect(visitor.page.get_by_label("Title", exact=True)).to_have_value("Second try")
    visitor.open().upload("result", ("first.json", first)).click("Replace them").wait_for_results()
    expect(card(visitor, "copy")).to_contain_text("100%")
