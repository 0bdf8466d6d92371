"""The pages that show results."""

import hashlib
import json
import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from pages.server.demo import demo
from privacy_core import Settings, assess
from privacy_core.settings import QUICK
from tests.browser.test_report import made
from tests.charts.names import COPY, FRESH, SECRET
from tests.pages.cohorts import SMALL_RUN, csv, patients
from tests.report.paper import pages_of

_CONTROLS = "button, input, summary, a[href], [role=tab]"
_OF_THE_LIBRARIES = "[data-testid=stElementToolbar] *, .modebar *, [data-testid=stSelectbox] button"


def tab(visitor, name):
    visitor.main.get_by_role("tab", name=name).click()
    return visitor


def pick(visitor, name):
    return visitor.answer(visitor.main.get_by_role("radio", name=name).first.click)


def charts(visitor):
    return visitor.main.get_by_test_id("stPlotlyChart").locator("visible=true")


def words_and_controls(visitor):
    expect(charts(visitor).first.locator(".legendtext").first).to_be_visible()
    controls = visitor.main.locator(f":is({_CONTROLS}):not({_OF_THE_LIBRARIES})").locator("visible=true")
    return len(visitor.main.inner_text().split()), controls.count()


def saved_result(holdout, releases, **settings):
    result = assess(patients(0), releases, holdout=holdout, settings=Settings(**SMALL_RUN | settings))
    return result.model_dump_json().encode()


def test_a_committee_goes_from_the_story_to_results_the_patients_and_a_brief(new_visitor):
    visitor = new_visitor(viewport={"width": 1366, "height": 768}).open().click("Follow one patient's story")
    titles = []
    for screen in range(1, 8):
        visitor.sees(f"{screen}/7").settle()
        expect(charts(visitor)).to_have_count(1)
        expect(charts(visitor).locator(".point").first).to_be_visible()
        assert len(visitor.main.inner_text().split()) <= 60
        expect(visitor.button("Back")).to_be_in_viewport(ratio=1)
        titles.append(visitor.main.get_by_role("heading").inner_text())
        if screen == 2:
            visitor.page.keyboard.press("ArrowLeft")
            visitor.sees(titles[0]).settle().page.keyboard.press("ArrowRight")
            visitor.sees(titles[1])
            visitor.open("story?screen=2").sees(titles[1])
        visitor.click("Next" if screen < 7 else "See the results")
    assert len(set(titles)) == 7

    visitor.wait_for_results()
    tab(visitor, "Findings").click("Patients exposed by Neighbour blending")
    visitor.sees(re.compile(r"\d+ of 200 patients are exposed")).sees("Unrelated patient")
    expect(visitor.page.get_by_role("combobox", name="Generator")).to_have_value("Neighbour blending")

    visitor.go("Report")
    visitor.sees("Release to decide on").settle().choose("Release to decide on", re.compile("^Noisy copy"))
    visitor.sees("Do not share this file").settle().page.get_by_label("Recipient", exact=True).fill(
        "A partner"
    )
    brief, annex = made(visitor, "Download the brief", "Download the annex")
    assert len(pages_of(annex)) <= 8
    one, two = pages_of(brief)
    for text in ("Noisy copy", "A partner", "Do not share this file", "SIMULATED DATA"):
        assert text in one
    release = next(each for each in demo().datasets if each.generator == "Noisy copy")
    assert hashlib.sha256(release.uploads[0].source.content).hexdigest() in one
    assert "Signature" in two


def test_five_generators_of_a_real_cohort_on_every_page(new_visitor, shared_data):
    visitor = new_visitor(viewport={"width": 1366, "height": 768})
    folder = shared_data / "leukemia"
    real = pd.read_csv(folder / "real.csv", dtype=str)
    visitor.load([folder / "real.csv"], sorted(folder.glob("releases/*_0.csv")), [folder / "holdout.csv"])
    visitor.set(**QUICK, secrets=["relapse", "sex"], seed=7).run().sees("Every generator gives patients away")
    words, controls = words_and_controls(visitor)
    assert words <= 440 and controls <= 13
    expect(charts(visitor).first).to_be_in_viewport(ratio=1)
    visitor.sees("Settings that differ").sees("Seed: 7 (default 42)").sees("Secrets to guess: relapse; sex")

    pick(tab(visitor, "Every attack"), "Secrets")
    expect(charts(visitor).last.locator(".ytick")).to_have_text([re.compile("relapse|sex")] * 2)
    tab(visitor, "Findings").sees("Stop clipping").sees("Stop resampling")

    visitor.go("Compare").sees("None of these releases may be shared under open access").sees("Privacy Score")
    visitor.answer(lambda: visitor.choose("Who gets the file", "Controlled: named users"))
    visitor.choose("Is taking part", "No").sees("tvae is the best choice under controlled access")
    visitor.unfold("Map of patients")
    expect(charts(visitor).last.locator(".scatterlayer .trace").first.locator(".point")).to_have_count(
        len(real)
    )
    visitor.unfold("Head to head").sees("in kind")

    visitor.go("Patients").sees("Confidential").sees("Nearest synthetic row")
    assert visitor.main.locator(".ca-table td").first.inner_text() in set(real["patient_id"])
    pick(visitor, "What can be recovered").sees("Outsider: recovered")
    tab(visitor, "Groups and columns").sees("The rest").choose("Group the patients by", "mol.biol")
    visitor.sees("BCR/ABL").sees("Too small")

    words, controls = words_and_controls(visitor.go("Privacy models"))
    assert words <= 270 and controls <= 9


def test_a_refresh_keeps_the_what_if_until_it_is_adopted(visitor):
    settings = SMALL_RUN | {"quasi_identifiers": ["age", "sex"], "sensitive": ["relapse"]}
    visitor.load([csv("real.csv", patients(0))], [csv("ctgan.csv", patients(1))], **settings)
    visitor.run().go("Privacy models")
    unique = visitor.main.locator(".ca-tiles div", has_text="Patients who are unique").locator("b")
    expect(unique).to_have_text(re.compile(r"^\d\d$"))
    visitor.unfold("Try other columns").enter("Widen age into bands of", "100")
    expect(unique).to_have_text("0")
    visitor.answer(visitor.main.get_by_role("button", name="Remove sex").click)

    visitor.open_slowly("models").unfold("Try other columns")
    expect(visitor.main.get_by_label("Widen age into bands of")).to_have_value("100")
    expect(visitor.main.locator(".ca-tiles b").first).to_have_text("40")
    visitor.click("Assess the releases this way").sees("Rows that agree on age form a group")
    visitor.wait_for_job()
    expect(visitor.main.locator("button", has_text="Assess the releases this way").first).to_be_disabled()


def test_a_rejected_holdout_is_explained_and_an_unread_file_is_not_counted(visitor):
    shifted = patients(1)
    shifted[shifted.columns[4:]] += 3
    releases = {"fresh": patients(2), "other": patients(3), "stray": patients(4).add_prefix("other ")}
    saved = saved_result(shifted, releases)
    objection = json.loads(saved)["cohort"]["holdout_objection"]
    visitor.reopen(saved).sees(objection).sees("from 2 generators").sees("Not assessed, and not counted")
    expect(visitor.main.locator(".ca-standing .ca-name")).to_have_count(2)
    visitor.sees("add trial runs on the Data page")
    expect(visitor.button("Trial runs")).to_be_visible()
    assert "0% to 0%" not in visitor.main.inner_text()


def test_names_stay_text_and_a_chart_is_saved_as_png(new_visitor):
    def table(seed):
        return patients(seed).rename(columns={"relapse": SECRET})

    settings = Settings(**SMALL_RUN, secrets=[SECRET])
    saved = assess(table(0), {COPY: table(0), FRESH: table(1)}, holdout=table(2), settings=settings)
    visitor = new_visitor(color_scheme="dark").reopen(saved.model_dump_json().encode())
    visitor.choose("Attack", "Inference ●").sees(f"Inference of “{SECRET}”")
    chart = charts(visitor).first
    expect(chart.locator(".legendtext")).to_contain_text([COPY, FRESH])
    expect(chart.locator(".legendtext").first).to_have_css("fill", "rgb(230, 237, 242)")
    visitor.click("More choices").page.get_by_role("radio", name="Excess risk").click()
    visitor.page.keyboard.press("Escape")
    expect(chart).to_contain_text("Excess risk")

    chart.hover()
    with visitor.page.expect_download() as started:
        chart.locator(".modebar-btn").first.click()
    assert started.value.suggested_filename.startswith("inference-of-")
    assert Path(started.value.path()).read_bytes().startswith(b"\x89PNG")

    for page in ("Compare", "Patients", "Results"):
        visitor.go(page).sees(COPY if page != "Patients" else "Confidential")
        expect(visitor.main.locator('img, s, [href*="x.invalid"]')).to_have_count(0)
    expect(chart).to_contain_text("Excess risk")  # the choices outlast the other pages
