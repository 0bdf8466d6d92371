import hashlib
import io
import json

import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_report import card, decide


def test_from_a_leaking_release_to_a_protected_file_its_certificate_and_its_audit(visitor, shared_data):
    ovarian = shared_data / "ovarian"
    genes = list(pd.read_csv(ovarian / "real.csv", nrows=0).columns[5:25])
    visitor.load([ovarian / "real.csv"], [ovarian / "releases" / "smotenc_0.csv"], [ovarian / "holdout.csv"])
    visitor.set(predicates=200, max_attempts=20_000, proportions=[1.0], widths=[3], gene_counts=False).run()
    decide(visitor.sees("Do not").go("Report"), "smotenc", "Not approved")

    visitor.go("Protect").sees("Nothing has been spent")
    for name in ("t.event", "event", "debulk"):
        visitor.answer(lambda name=name: visitor.choose("Clinical columns", name))
        visitor.page.keyboard.press("Escape")
        expect(visitor.page.get_by_role("option")).to_have_count(0)
    visitor.sees("List the categories of t.event")
    expect(visitor.button("Make the protected release")).to_be_disabled()
    visitor.answer(lambda: visitor.choose("Kind of column t event", "Follow-up in days"))
    visitor.answer(lambda: visitor.choose("Kind of column event", "0 or 1"))
    visitor.answer(lambda: visitor.enter("Public values of column debulk", "0, 1"))
    panel = visitor.page.get_by_label("Gene panel")
    panel.fill(", ".join(genes))
    visitor.answer(panel.blur).answer(lambda: visitor.choose("Kind of genes", "z-scores"))
    visitor.sees("684 patients and 23 columns").sees("a good likeness")
    visitor.answer(lambda: visitor.choose("without looking at these patients", "Yes"))

    visitor.click("Make the protected release").sees("is ready").sees("Spent on this cohort so far: ε = 3 ")
    release = visitor.download("Download the release")
    certificate = json.loads(visitor.download("Download its certificate"))
    assert list(pd.read_csv(io.BytesIO(release))) == ["t.event", "event", "debulk", *genes]
    assert (certificate["sha256"], certificate["epsilon"]) == (hashlib.sha256(release).hexdigest(), 3)
    assert certificate["domain"][genes[0]] == {"range": [-5, 5]}

    visitor.click("Audit it").wait_for_results().sees("ε = 3, proven")
    expect(card(visitor, "smotenc")).to_contain_text("Decision: Not approved")
    visitor.main.get_by_role("tab", name="Findings").click()
    visitor.sees("Its certificate proves ε = 3").sees("In the test")
    expect(visitor.main.get_by_text("has values in only")).to_have_count(0)
    visitor.go("Compare").sees("Protected 1")
    visitor.open("protect").click("Draw more rows").sees("protected_1_more_1.csv").sees("so far: ε = 3 ")

    visitor.go("Data").upload("release", ("protected_2.csv", release[: release.rindex(b"\n", 0, -1) + 1]))
    visitor.go("Protect").click("Make another release").sees("protected_3.csv").sees("protected_1.csv")
