"""A steward's way from files to results."""

import io
import json
import re
import subprocess
import zipfile

import pandas as pd
from playwright.sync_api import expect

from privacy_core import Settings, assess
from privacy_core.assessment.storage import FORMAT_VERSION
from tests.browser.driver import COHORT_AUDIT
from tests.pages.cohorts import SMALL_RUN, csv, halves, patients


def test_the_steps_end_at_the_decision_and_each_opened_cold_says_what_to_do_next(visitor):
    navigation = visitor.open("results").page.get_by_test_id("stSidebarNav")
    expect(navigation).to_contain_text(
        re.compile(r"Five steps.*Data.*Results.*decision\s*Go further", re.DOTALL)
    )
    for title in ("Columns", "Attacks", "Results", "Compare", "Patients", "Privacy models", "Report"):
        visitor.go(title).sees("Start by adding the real cohort")
    visitor.click("Go to Data").sees("Synthetic releases")


def test_the_demo_reaches_results_in_one_click_and_offers_its_files(visitor):
    archive = zipfile.ZipFile(io.BytesIO(visitor.open().download("Download the demo's files")))
    assert "releases/noisy_copy.csv" in archive.namelist()
    assert len(pd.read_csv(archive.open("simulated_cohort.csv"))) > len(
        pd.read_csv(archive.open("simulated_holdout.csv"))
    )
    visitor.run_demo().sees("Noisy copy").sees("simulated")
    visitor.go("Data").button("Remove").last.click()
    expect(visitor.main).not_to_contain_text("simulated_holdout.csv")
    visitor.go("Results").sees("out of date")
    visitor.go("Data").button("Remove").first.click()
    expect(visitor.main).not_to_contain_text("simulated_cohort.csv")
    expect(visitor.go("Results").page.get_by_test_id("stSidebar")).to_contain_text("Simulated demo data")


def test_the_data_page_shows_what_was_understood_and_takes_corrections(visitor):
    clinical, _ = halves("cohort", patients(0))
    _, matrix = halves("cohort", patients(0)[1:])
    visitor.open("data").upload("cohort", clinical, matrix).sees("read with genes in rows")
    visitor.sees("one table of 39 rows").unfold("Who was not matched").sees("P0-000")

    visitor.upload("release", csv("gan.csv", patients(1), sep=";", decimal=","))
    visitor.button("Details").last.click()
    expect(visitor.page.get_by_role("combobox", name="Separator")).to_have_value("Found: Semicolon")
    visitor.enter("Header row", "2")
    expect(visitor.page.get_by_role("dialog")).to_contain_text("39 rows")
    visitor.click("Done").sees("39 rows × 64 columns")

    visitor.unfold("Why a holdout helps")
    parts = [pd.read_csv(io.BytesIO(visitor.download(name))) for name in ("To train on", "Holdout: ")]
    assert sorted(pd.concat(parts)["patient_id"]) == list(patients(0)["patient_id"][1:])


def test_a_role_corrected_in_the_table_is_saved_with_the_settings(visitor):
    visitor.load([csv("real.csv", patients(0))], [csv("gan.csv", patients(1))]).go("Columns")
    grid = visitor.main.get_by_test_id("data-grid-canvas")
    grid.focus()
    for key, cell in (("Control+Home", "0-0"), ("ArrowDown", "0-1"), ("ArrowRight", "1-1")):
        visitor.page.keyboard.press(key)
        expect(grid.locator(f"#glide-cell-{cell}")).to_have_attribute("aria-selected", "true")
    visitor.page.keyboard.press("Enter")
    visitor.page.get_by_role("option", name="Ignore").click()
    expect(visitor.main.get_by_test_id("stMetric").last).to_contain_text("1")

    saved = json.loads(visitor.go("Attacks").click("Save or load").download("Save settings"))
    assert [saved["roles"][name] for name in ("sex", "age", "GENE0")] == [
        "ignore",
        "clinical",
        "transcriptomic",
    ]
    visitor.upload("settings", ("settings.json", b'{"seed": -1}'))
    expect(visitor.page.get_by_test_id("stPopoverBody")).to_contain_text("seed (it must be at least 0)")
    assert json.loads(visitor.download("Save settings")) == saved


def test_a_saved_result_reopens_without_data_and_a_bad_one_loses_nothing(visitor):
    saved = assess(patients(0), {"Saved-GAN": patients(1)}, settings=Settings(**SMALL_RUN))
    content = saved.model_dump_json().encode()
    visitor.reopen(content).sees("Saved-GAN")
    newer = json.dumps(json.loads(content) | {"format_version": FORMAT_VERSION + 1}).encode()
    for bad, complaint in ((content[:500], "is damaged"), (newer, "a newer Cohort Audit")):
        visitor.go("Home").upload("result", ("result.json", bad)).sees(complaint)
    visitor.go("Results").sees("Saved-GAN")
    expect(visitor.main.get_by_test_id("stPlotlyChart").first).to_be_visible()


def test_leukemia_gives_the_same_numbers_as_the_command_line(visitor, shared_data, tmp_path):
    folder = shared_data / "leukemia"
    releases = [folder / "releases" / f"{name}.csv" for name in ("cart_0", "cart_1", "tvae_0")]
    visitor.load([folder / "real.csv"], releases, [folder / "holdout.csv"]).click("Next: check the columns")
    expect(visitor.main.get_by_test_id("stMetricValue")).to_have_text(["17", "300", "1", "0"])
    visitor.click("Next: choose the attacks").sees("3 releases from 2 generators, with a holdout")
    expect(visitor.main.get_by_role("radio", name="Full")).to_be_checked()
    visitor.unfold("Advanced settings").main.get_by_role("tab", name="Verdict").click()
    visitor.choose("Second opinion from Anonymeter", "No").run()
    expect(visitor.main.get_by_test_id("stPlotlyChart").first).to_be_visible()
    shown = json.loads(visitor.go("Report").download("result.json"))

    command = [*COHORT_AUDIT, "assess"]
    command += [
        "--real",
        folder / "real.csv",
        "--holdout",
        folder / "holdout.csv",
        "--out",
        tmp_path / "out.json",
    ]
    command += [f"--synthetic={path.stem[:-2]}={path}" for path in releases]
    subprocess.run(command, check=True, capture_output=True)
    computed = json.loads((tmp_path / "out.json").read_text())
    for each in (shown, computed):
        del each["created_at"]
        each["inputs"].sort(key=lambda file: file["name"])
    assert shown == computed
