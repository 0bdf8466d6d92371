"""The pages that show results."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

from privacy_core import Settings, assess
from privacy_core.assessment.storage import assessment_to_json
from privacy_core.settings import QUICK
from tests.charts.names import COPY, FRESH, SECRET
from tests.pages.cohorts import SMALL_RUN, csv, patients

_WORDS_BEFORE = """chart => {
    const page = document.querySelector('[data-testid="stMain"]').innerText;
    return page.slice(0, page.indexOf(chart.innerText.trim())).split(/\\s+/).filter(Boolean).length;
}"""


def tab(visitor, name):
    visitor.main.get_by_role("tab", name=name).click()
    return visitor


def pick(visitor, name):
    return visitor.answer(visitor.main.get_by_role("radio", name=name).first.click)


def charts(visitor):
    return visitor.main.get_by_test_id("stPlotlyChart").locator("visible=true")


def words_before_the_first_chart(visitor):
    first_chart = charts(visitor).first
    expect(first_chart.locator(".legendtext").first).to_be_visible()
    return first_chart.evaluate(_WORDS_BEFORE)


def saved_result(holdout, releases, **settings):
    result = assess(patients(0), releases, holdout=holdout, settings=Settings(**SMALL_RUN | settings))
    return assessment_to_json(result).encode()


def test_the_story_leads_to_results_and_a_verdict_to_its_patients(new_visitor):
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
            visitor.click("Back").sees(titles[0]).click("Next").sees(titles[1])
            visitor.open("story?screen=2").sees(titles[1])
        visitor.click("Next" if screen < 7 else "See the results")
    assert len(set(titles)) == 7

    visitor.wait_for_results()
    assert 50 < words_before_the_first_chart(visitor) <= 250
    row = visitor.main.get_by_test_id("stHorizontalBlock").filter(has_text="Neighbour blending").first
    row.get_by_role("button", name="Exposed patients").click()
    visitor.sees(re.compile(r"\d+ of 200 patients are exposed")).sees("Unrelated patient")
    expect(visitor.page.get_by_role("combobox", name="Generator")).to_have_value("Neighbour blending")


def test_five_generators_of_a_real_cohort_on_every_page(new_visitor, shared_data):
    visitor = new_visitor(viewport={"width": 1366, "height": 768})
    folder = shared_data / "leukemia"
    real = pd.read_csv(folder / "real.csv", dtype=str)
    visitor.load([folder / "real.csv"], sorted((folder / "releases").iterdir()), [folder / "holdout.csv"])
    visitor.set(**QUICK, secrets=["relapse", "sex"], seed=7).run().sees("Every generator gives patients away")
    assert words_before_the_first_chart(visitor) <= 250
    expect(charts(visitor).first).to_be_in_viewport(ratio=1)
    visitor.sees("Settings that differ").sees("Seed: 7 (default 42)").sees("Secrets to guess: relapse; sex")

    pick(tab(visitor, "Every attack"), "Secrets")
    expect(charts(visitor).last.locator(".ytick")).to_have_text([re.compile("relapse|sex")] * 2)
    pick(visitor, "Gene sets").sees("commercial test")
    visitor.main.get_by_placeholder("TP53, EGFR, KRAS").fill(", ".join(real.columns[-40:]))
    visitor.click("Add panel").sees("These results are out of date").click("Run the attacks again")
    visitor.sees("The cohort has 40 of this set's 40 genes")

    visitor.go("Compare").sees("Gene–gene correlation").sees("Privacy Score").unfold("Map of patients")
    expect(charts(visitor).last.locator(".scatterlayer .trace").first.locator(".point")).to_have_count(
        len(real)
    )
    tab(visitor, "Head to head").sees("too close")

    visitor.go("Patients").sees("Confidential").sees("Nearest synthetic row")
    assert visitor.main.locator(".ca-table td").first.inner_text() in set(real["patient_id"])
    pick(visitor, "What can be recovered").sees("Outsider: recovered")
    tab(visitor, "Groups and columns").sees("The rest").choose("Group the patients by", "mol.biol")
    visitor.sees("BCR/ABL").sees("Too small")


def test_a_refresh_keeps_the_what_if_until_it_is_adopted(visitor):
    visitor.load([csv("real.csv", patients(0))], [csv("ctgan.csv", patients(1))])
    visitor.set(**SMALL_RUN, quasi_identifiers=["age", "sex"], sensitive=["relapse"]).run().go(
        "Privacy models"
    )
    unique = visitor.main.locator(".ca-tiles div", has_text="Patients who are unique").locator("b")
    expect(unique).to_have_text(re.compile(r"^\d\d$"))
    visitor.enter("Widen age into bands of", "100")
    expect(unique).to_have_text("0")
    visitor.answer(visitor.main.get_by_role("button", name="Remove sex").click)

    visitor.open_slowly("models")
    expect(visitor.main.get_by_label("Widen age into bands of")).to_have_value("100")
    expect(visitor.main.locator(".ca-tiles b").first).to_have_text("40")
    visitor.click("Assess the releases this way").sees("Rows that agree on age form a group")
    expect(visitor.button("Assess the releases this way")).to_be_disabled()


def test_a_rejected_holdout_is_explained_and_an_unread_file_is_not_counted(visitor):
    shifted = patients(1)
    shifted[shifted.columns[4:]] += 3
    releases = {"fresh": patients(2), "other": patients(3), "stray": patients(4).add_prefix("other ")}
    saved = saved_result(shifted, releases)
    objection = json.loads(saved)["cohort"]["holdout_objection"]
    visitor.reopen(saved).sees(objection).sees("from 2 generators").sees("Not assessed, and not counted")
    expect(visitor.main.locator(".ca-standing .ca-name")).to_have_count(2)
    assert words_before_the_first_chart(visitor) <= 250
    assert "0% to 0%" not in visitor.main.inner_text()


def test_names_stay_text_and_a_chart_is_saved_as_png_or_svg(new_visitor):
    def table(seed):
        return patients(seed).rename(columns={"relapse": SECRET})

    settings = Settings(**SMALL_RUN, secrets=[SECRET])
    saved = assess(table(0), {COPY: table(0), FRESH: table(1)}, holdout=table(2), settings=settings)
    visitor = new_visitor(color_scheme="dark").reopen(assessment_to_json(saved).encode())
    visitor.choose("Attack", "Inference ●").sees(f"Inference of “{SECRET}”")
    chart = charts(visitor).first
    expect(chart.locator(".legendtext")).to_contain_text([COPY, FRESH])
    expect(chart.locator(".legendtext").first).to_have_css("fill", "rgb(230, 237, 242)")
    pick(visitor, "Excess risk")
    expect(chart).to_contain_text("Excess risk")

    def camera():
        chart.hover()
        with visitor.page.expect_download() as started:
            chart.locator(".modebar-btn").first.click()
        assert started.value.suggested_filename.startswith("inference-of-")
        return Path(started.value.path()).read_bytes()

    assert camera().startswith(b"\x89PNG")
    pick(visitor, "SVG")
    drawing = ElementTree.fromstring(camera())
    assert COPY in [text.text for text in drawing.iter("{http://www.w3.org/2000/svg}text")]

    for page in ("Compare", "Patients", "Results"):
        visitor.go(page).sees(COPY if page != "Patients" else "Confidential")
        expect(visitor.main.locator('img, s, [href*="x.invalid"]')).to_have_count(0)
    expect(chart).to_contain_text("Excess risk")  # the choices outlast the other pages
