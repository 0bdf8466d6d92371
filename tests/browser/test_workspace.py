"""What was derived from a cohort ends with it, and what a visitor typed stays or can be undone."""

import io
import json
import zipfile

import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_files import GAN, REAL, generators, role_counts
from tests.pages.cohorts import SMALL_RUN, csv, patients, trial_releases, zipped

OTHER = csv("other.csv", patients(5).rename(columns=lambda name: name.replace("GENE", "TP")))


def line(visitor, name):
    return visitor.main.locator(f'[class*="st-key-line_{name}"]')


def remove(visitor, name):
    return visitor.answer(line(visitor, name).get_by_role("button", name="Remove").click)


def settings(**fields):
    return "settings.json", json.dumps(fields).encode()


def test_trials_come_back_in_a_later_visit_in_any_order_and_clear_a_harmless_release(new_visitor):
    cohort, release = csv("real.csv", patients(0, rows=100)), csv("gan.csv", patients(1, rows=100))
    first = new_visitor().open("data").upload("cohort", cohort).sees("real patients' data")
    archive = zipfile.ZipFile(io.BytesIO(first.download("Download the training tables")))
    folder = [(name, archive.read(name)) for name in archive.namelist()]
    made = trial_releases(folder, names="edcba")

    later = new_visitor().load([cohort], [release, made[0]]).sees("must not be shared")
    expect(generators(later)).to_have_count(1)
    later.answer(lambda: later.click("Put it there"))
    later.upload("trial", made[3], ("again.csv", made[3][1]), csv("foreign.csv", patients(9)))
    expect(line(later, "e-csv")).to_contain_text("Trial 1")
    later.sees("again.csv and b.csv are both of trial 4").sees("foreign.csv does not carry the mark")
    later.sees("train_2.csv, train_3.csv, train_5.csv")
    remove(remove(later, "again"), "foreign").upload("trial", zipped("trials.zip", *folder, *made))
    later.sees("All 5 trials are here").set(**SMALL_RUN).run().sees("No leak found")


def test_the_patients_go_with_their_cohort_and_its_roles_do_not_pass_to_another(visitor):
    visitor.load([REAL], [csv("copy.csv", patients(0))]).set(**SMALL_RUN, roles={"sex": "ignore"}).run()
    old_tab = visitor.new_tab().open("patients").sees("P0-0")
    address = old_tab.download_address("Download this list")
    assert b"P0-0" in visitor.fetch(address).body()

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
        "cohort", settings(roles={"sex": "ignore", "GENE1": "transcriptomic"})
    )
    visitor.upload("cohort", REAL).upload("release", GAN).unfold("Why a holdout helps")
    visitor.upload("cohort", ("training.csv", visitor.download("To train on")))
    assert role_counts(visitor.answer(lambda: visitor.click("Put it there"))) == corrected

    foreign = dict.fromkeys(["age", *(f"TP{number}" for number in range(50))], "ignore")
    visitor.go("Data").upload("cohort", settings(roles=foreign)).sees("lacks 50 of the 51 columns")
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


def test_a_column_chosen_as_sensitive_stops_being_a_quasi_identifier(visitor):
    visitor.load([REAL], [GAN]).set(**SMALL_RUN, quasi_identifiers=["age", "sex"], sensitive=["relapse"])
    visitor.go("Columns").unfold("What outsiders could know").choose("Sensitive", "sex").sees("both lists")
    visitor.page.keyboard.press("Escape")
    saved = json.loads(visitor.run().go("Report").download("result.json"))["settings"]
    assert (saved["quasi_identifiers"], saved["sensitive"]) == (["age"], ["relapse", "sex"])


def test_a_spreadsheet_is_told_the_encoding_of_a_split(visitor):
    visitor.open("data").upload("cohort", csv("real.csv", patients(0).rename(columns={"age": "Größe"})))
    training = visitor.unfold("Why a holdout helps").download("To train on")
    assert training.startswith(b"\xef\xbb\xbf") and "Größe" in pd.read_csv(io.BytesIO(training))
