"""Files go out as they came in, and a wrong one is noticed where it is dropped."""

import codecs
import io
import json
import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import settings_file
from tests.pages.cohorts import SMALL_RUN, csv, halves, patients, zipped

ADVISED_COHORT = 120
REAL, GAN = csv("real.csv", patients(0)), csv("gan.csv", patients(1))


def cells(content):
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)


def role_counts(visitor):
    values = visitor.go("Columns").main.get_by_test_id("stMetricValue")
    expect(values).to_have_count(4)
    return values.all_inner_texts()


def generators(visitor):
    return visitor.main.get_by_role("textbox", name="Generator of")


def test_a_split_hands_back_the_cells_as_written_and_its_parts_keep_their_roles(new_visitor):
    frame = patients(0, genes=6).assign(
        postcode=["09111", "10115"] * 20,
        insurance=[f"1234567890123456{row:04}" for row in range(40)],
        code=["174.10", "174.1"] * 20,
        nodes=["3", "N/A", "0", ""] * 10,
        Größe=[170, 182] * 20,
    )
    clinical = csv("clinical.csv", frame.drop(columns=frame.filter(like="GENE").columns))
    matrix = halves("real", frame)[1]
    visitor = new_visitor().open("data").upload("cohort", clinical, matrix)
    roles = role_counts(visitor)
    visitor.go("Data").unfold("Why a holdout helps")
    training, holdout = (visitor.download(name) for name in ("To train on", re.compile("Holdout: ")))
    assert training.startswith(codecs.BOM_UTF8), "a spreadsheet would guess the encoding"
    handed = pd.concat([cells(training), cells(holdout)]).sort_values("patient_id")
    assert handed[frame.columns].to_numpy().tolist() == cells(csv("", frame)[1]).to_numpy().tolist()

    saved = visitor.download("Column roles")
    visitor.upload("cohort", ("training.csv", training)).click("Put it there")
    expect(visitor.main).not_to_contain_text("clinical.csv")
    later = new_visitor().open("data").upload("cohort", ("training.csv", training), ("roles.json", saved))
    assert role_counts(visitor) == role_counts(later) == roles


def test_the_advised_split_clears_a_harmless_release_and_a_small_cohort_is_told_that_none_does(visitor):
    visitor.open("data").upload("cohort", csv("few.csv", patients(0, rows=24))).unfold("Why a holdout helps")
    visitor.sees("No split of 24 patients is enough").click("Remove")
    expect(visitor.main).not_to_contain_text("few.csv")

    visitor.upload("cohort", csv("real.csv", patients(0, rows=ADVISED_COHORT)), settings_file(**SMALL_RUN))
    advice = visitor.main.get_by_text(re.compile(r"hold out at least \d+"))
    fewest = int(re.search(r"\d+", advice.inner_text())[0])
    slider = visitor.main.get_by_role("slider", name="Patients to hold out")
    expect(slider).to_have_value(str(fewest))
    slider.press("ArrowLeft")
    visitor.sees("too small to count on")
    slider.press("ArrowRight")
    visitor.sees(f"That leaves {ADVISED_COHORT - fewest} to train on").sees("enough to clear")
    training, holdout = (visitor.download(name) for name in ("To train on", f"Holdout: {fewest} rows"))
    visitor.upload("cohort", ("training.csv", training)).answer(lambda: visitor.click("Put it there"))
    visitor.upload("holdout", ("holdout.csv", holdout)).upload(
        "release", csv("gan.csv", patients(1, rows=ADVISED_COHORT))
    )
    visitor.run().sees("No leak found")


def test_a_release_dropped_among_the_real_patients_is_not_stacked_without_a_question(visitor):
    visitor.open("data").upload("cohort", REAL).upload("cohort", GAN).sees("Where does it belong?")
    expect(visitor.main).not_to_contain_text("80 rows")
    visitor.click("Put it there")
    expect(generators(visitor)).to_have_value("gan")

    visitor.upload("cohort", csv("munich.csv", patients(2)))
    visitor.answer(lambda: visitor.choose("Place of munich", "More real data: add to the cohort"))
    visitor.click("Put it there").sees("one table of 80 rows")


def test_files_that_cannot_be_assessed_are_named_once_and_are_no_generators(visitor):
    other = csv("other.csv", patients(2).add_prefix("other_"))
    unread = [("gan.pdf", b"%PDF-1.7"), ("empty.csv", b"")]
    visitor.load([REAL], [csv("gan.csv", patients(0)), other, *unread], **SMALL_RUN)
    visitor.sees("other.csv has none of the cohort's")
    expect(visitor.main.locator('[class*="st-key-line_other"]')).not_to_contain_text("check_circle")
    expect(generators(visitor)).to_have_count(1)

    visitor.go("Attacks").sees("1 release from 1 generator").sees("Left out")
    expect(visitor.main).not_to_contain_text(re.compile("assessed on the others|none of the cohort's"))
    saved = json.loads(visitor.run().sees("gan.pdf").go("Report").download("result.json"))
    assert [each["name"] for each in saved["generators"] if each["replicates"]] == ["gan"]


def test_only_the_unread_one_of_a_cohort_s_files_is_blamed(visitor):
    visitor.open("data").upload("cohort", REAL, ("notes.pdf", b"%PDF-1.7"))
    visitor.sees("There is a problem with notes.pdf.")


def test_a_zip_of_several_files_is_taken_and_a_second_file_of_one_name_can_be_a_replicate(visitor):
    files = [REAL, csv("holdout.csv", patients(2)), csv("releases/cart_0.csv", patients(1))]
    visitor.open("data").upload("cohort", zipped("study.zip", *files)).click("Put them there")
    visitor.sees("A holdout of 40 patients").upload("release", csv("cart_0.csv", patients(3)))
    visitor.answer(lambda: visitor.choose("Place of cart", "A further release: keep both")).click(
        "Put it there"
    )
    expect(generators(visitor)).to_have_count(2)
    assert [box.input_value() for box in generators(visitor).all()] == ["cart", "cart"]
