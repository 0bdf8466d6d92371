"""What was derived from a cohort ends with it, and what a visitor typed stays or can be undone."""

import codecs
import io
import json
import zipfile

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import settings_file
from tests.browser.test_files import GAN, REAL, generators, role_counts
from tests.pages.cohorts import SMALL_RUN, csv, patients, trial_releases, zipped

OTHER = csv("other.csv", patients(5).rename(columns=lambda name: name.replace("GENE", "TP")))


def line(visitor, name):
    return visitor.main.locator(f'[class*="st-key-line_{name}"]')


def remove(visitor, name):
    return visitor.answer(line(visitor, name).get_by_role("button", name="Remove").click)


def test_trials_come_back_in_a_later_visit_in_any_order_and_clear_a_harmless_release(new_visitor):
    cohort, release = csv("real.csv", patients(0, rows=100)), csv("gan.csv", patients(1, rows=100))
    first = new_visitor().open("data").upload("cohort", cohort).sees("real patients' data")
    archive = zipfile.ZipFile(io.BytesIO(first.download("Download the training tables")))
    folder = [(name, archive.read(name)) for name in archive.namelist()]
    made = trial_releases(folder, names="edcba")

    later = new_visitor().load([cohort], [release, made[0]], **SMALL_RUN).sees("must not be shared")
    expect(generators(later)).to_have_count(1)
    later.answer(lambda: later.click("Put it there"))
    later.upload("trial", made[3], ("again.csv", made[3][1]), csv("foreign.csv", patients(9)))
    expect(line(later, "e-csv")).to_contain_text("Trial 1")
    later.sees("again.csv and b.csv are both of trial 4").sees("foreign.csv does not carry the mark")
    later.sees("train_2.csv, train_3.csv, train_5.csv")
    remove(remove(later, "again"), "foreign").upload("trial", zipped("trials.zip", *folder, *made))
    later.sees("All 5 trials are here").run().sees("No leak found")


def test_the_patients_go_with_their_cohort_and_its_roles_do_not_pass_to_another(visitor):
    visitor.load([REAL], [csv("copy.csv", patients(0))], **SMALL_RUN, roles={"sex": "ignore"}).run()
    old_tab = visitor.new_tab().open("patients").sees("P0-0")
    address = old_tab.download_address("Download this list")
    listed = visitor.fetch(address).body()
    assert listed.startswith(codecs.BOM_UTF8)
    assert set(pd.read_csv(io.BytesIO(listed)).Patient) == set(patients(0).patient_id)

    remove(visitor.go("Data"), "real").go("Patients").sees("out of date")
    expect(visitor.main).not_to_contain_text("P0-0")
    assert visitor.fetch(address).status == 404
    assert visitor.fetch(old_tab.download_address("Download this list")).status == 404

    visitor.go("Data").upload("cohort", OTHER)
    assert role_counts(visitor) == ["3", "60", "1", "0"]
    visitor.answer(lambda: visitor.click("Undo")).sees("except those that you set or loaded (sex)")


def test_corrections_stay_or_can_be_undone(visitor):
    corrected = ["2", "60", "1", "1"]
    visitor.run_demo().go("Data").upload(
        "cohort", settings_file(roles={"sex": "ignore", "GENE1": "transcriptomic"})
    )
    visitor.upload("cohort", REAL).upload("release", GAN).unfold("Why a holdout helps")
    visitor.upload("cohort", ("training.csv", visitor.download("To train on")))
    assert role_counts(visitor.answer(lambda: visitor.click("Put it there"))) == corrected

    foreign = dict.fromkeys(["age", *(f"TP{number}" for number in range(50))], "ignore")
    visitor.go("Data").upload("cohort", settings_file(roles=foreign)).sees("lacks 50 of the 51 columns")
    assert role_counts(visitor) == corrected
    ignored = visitor.main.get_by_test_id("stMetricValue").last
    visitor.unfold("Change many columns")
    for clicks in (["Back to the suggestions"], ["Save or load", "Reset all settings"]):
        for name in clicks:
            visitor.click(name)
        expect(ignored).to_have_text("0")
        visitor.settle().page.keyboard.press("Escape")
        visitor.click("Undo")
        expect(ignored).to_have_text("1")


def test_no_file_becomes_the_cohort_a_replicate_or_another_generator_s_unasked(visitor):
    names = {"cart_0.csv": 1, "holdout.csv": 2, "leukaemia.csv": 0}
    visitor.open("data").upload("cohort", *(csv(name, patients(seed)) for name, seed in names.items()))
    expect(visitor.page.get_by_role("combobox", name="Place of leukaemia")).to_have_value("The real cohort")
    visitor.click("Put them there").sees("A holdout of 40 patients")

    visitor.upload("release", csv("cart_0.csv", patients(3, rows=33)), csv("cart_1.csv", patients(4)), GAN)
    visitor.sees("already a release named cart_0.csv").answer(lambda: visitor.click("Put it there"))
    expect(line(visitor, "cart_0")).to_contain_text("33 rows")
    visitor.answer(lambda: visitor.enter("Generator of cart 0 csv", "Trees"))
    visitor.enter("Generator of gan csv", "Trees")
    expect(visitor.page.get_by_test_id("stToast")).to_contain_text("is another generator")
    assert [box.input_value() for box in generators(visitor.settle()).all()] == ["Trees", "Trees", "gan"]


def test_columns_are_never_both_known_and_sensitive_and_another_outcome_needs_no_new_run(visitor):
    visitor.load([REAL], [GAN], **SMALL_RUN, quasi_identifiers=["age", "sex"], sensitive=["relapse"])
    visitor.go("Columns").unfold("What outsiders could know").choose("Sensitive", "sex").sees("both lists")
    visitor.page.keyboard.press("Escape")
    visitor.run().go("Columns").answer(lambda: visitor.choose("Outcome to predict", "relapse"))
    expect(visitor.go("Report").main).not_to_contain_text("out of date")
    saved = json.loads(visitor.download("result.json"))
    chosen = [saved["settings"][name] for name in ("quasi_identifiers", "sensitive", "outcome")]
    assert chosen == [["age"], ["relapse", "sex"], "relapse"]
    assert saved["attempts"]["earlier"] == []
