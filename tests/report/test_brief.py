import itertools
import re
import subprocess
from datetime import date
from pathlib import Path

import pytest

from privacy_core import InputError, Settings, assess, load_assessment
from privacy_core.assessment.record import Decision
from privacy_core.assessment.result import InputFile
from privacy_core.assessment.storage import with_form
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.presentation.report import brief_pdf, criteria
from privacy_core.presentation.report.brief import brief_content, brief_html
from privacy_core.presentation.wording.recommendation import TABLE
from privacy_core.stats.results import Finding, Recognised
from privacy_core.values import Estimate
from tests.report.paper import pages_of
from tests.report.planted import IMAGE, MARKDOWN, SCRIPT, SMALL_RUN, markers, patients

TYPST = '#panic("ran") $x$ *b* @ref <label> // #import "@preview/x:1.0.0" \\ ]'
FORM = {"purpose": "Teaching", "recipient": "Πανεπιστήμιο Москва", "review_date": "2031-05-03"}
ROOT = Path(__file__).parents[2]


def alone(assessment, **fields):
    """The cleared generator on its own, as "G", with these fields."""
    generator = assessment.generator(MARKDOWN).model_copy(update={"name": "G", "budget": None} | fields)
    return assessment.model_copy(update={"generators": (generator,)})


def leaking(assessment, kind, **fields):
    finding = Finding(kind="excess", message="Found.", leak_kind=kind)
    return alone(assessment, verdict="leak", leak_kind=kind, findings=(finding,), **fields)


def test_page_one_has_the_file_verdict_and_recommendation_and_page_two_the_evidence(assessment):
    file = InputFile(role="release", name=SCRIPT, sha256="0123456789abcdef" * 4, generator=SCRIPT)
    one, two = pages_of(brief_pdf(with_form(assessment.model_copy(update={"inputs": (file,)}), FORM), SCRIPT))
    for text in (
        file.sha256,
        "Leak: records",
        "Who could learn what",
        "still good for",
        "Do not share this file",
    ):
        assert text in one
    assert all(text in one for text in ("Teaching", FORM["recipient"], "3 May 2031"))
    for text in (*criteria.QUESTIONS, "05/2014", "What was not tested", "Attempts so far", "Signature"):
        assert text in two
    assert not [marker for marker in markers(patients(1)) if marker in one + two]


def test_what_users_wrote_stays_text(assessment):
    written = with_form(
        alone(assessment, name=TYPST), {"title": TYPST, "purpose": IMAGE, "controls": "a\udcff\x00b"}
    )
    one, _ = pages_of(brief_pdf(written, TYPST))
    assert one.replace(" ", "").count(TYPST.replace(" ", "")) == 2
    assert IMAGE.replace(" ", "") in one.replace(" ", "")
    assert "<img" not in brief_html(written, TYPST)


@pytest.mark.parametrize("word", ["W", "long words ", "患者"])
def test_the_longest_answers_fit_two_pages(assessment, tmp_path, word):
    long = word * 2_000
    files = tuple(
        InputFile(role="release", name=f"{n}{long}", sha256="f" * 64, generator=long) for n in range(30)
    )
    crowded = alone(assessment, name=long, summary=long, replicates=tuple(file.name for file in files))
    decision = Decision(generator=long, ruling="approved", conditions=long, decided_by=long)
    crowded = crowded.model_copy(update={"inputs": files, "decision": decision})
    form = dict.fromkeys(("title", "author", "purpose", "recipient", "controls"), long)
    crowded.report(tmp_path / "brief.pdf", brief=long, context=form)
    one, two = pages_of((tmp_path / "brief.pdf").read_bytes())
    assert "24 more files" in one
    assert "RECOMMENDATION" in one
    assert "Signature" in two
    for right, bottom in word_corners(tmp_path / "brief.pdf"):
        assert right < 552
        assert bottom < 830


def word_corners(pdf):
    try:
        boxes = subprocess.run(["pdftotext", "-bbox", pdf, "-"], capture_output=True, check=True).stdout
    except FileNotFoundError:
        pytest.skip("pdftotext is not installed")
    return [tuple(map(float, corner)) for corner in re.findall(rb'xMax="([\d.]+)" yMax="([\d.]+)"', boxes)]


@pytest.mark.parametrize("kind", LEAK_KINDS)
def test_a_leak_is_never_recommended_for_open_release_and_no_brief_says_safe(assessment, kind):
    for access, sensitive in itertools.product((None, "open", "controlled"), (None, True, False)):
        found = with_form(leaking(assessment, kind), {"access": access, "participation_sensitive": sensitive})
        content = brief_content(found, "G")
        assert content["recommendation"]["headline"].startswith(re.split("[.;]", LEAK_KINDS[kind].advice)[0])
        assert not re.search(r"\b(safe|anonymous)\b", str(content) + str(TABLE), re.IGNORECASE)


def test_a_pass_by_the_first_release_is_no_longer_one(assessment):
    old = alone(assessment, verdict="no_leak_found").model_copy(update={"migrated_from": 1})
    one, _ = pages_of(brief_pdf(with_form(old, {"participation_sensitive": False}), "G"))
    assert "predates" in one
    assert "Do not release it yet" in one
    assert "None shown" not in one


def test_the_picture_draws_the_counts_in_the_sentences(assessment):
    def dots(content):
        return [100 - crowd["svg"].count('fill="#dde1e5"') for crowd in content["picture"]["panels"]]

    assert dots(brief_content(assessment, SCRIPT)) == [100]
    recognised = Recognised(share=Estimate(value=0.77, low=0.7, high=0.85), false_positive_rate=0.22)
    assert dots(brief_content(leaking(assessment, "membership", recognised=recognised), "G")) == [77, 22]
    assert brief_content(alone(assessment, verdict="no_leak_found"), "G")["picture"] is None
    # Some are recognised, but the file names its patients: the picture must not reassure.
    assert brief_content(leaking(assessment, "records", recognised=recognised), "G")["picture"] is None


def test_the_decision_stands_only_on_its_own_generators_brief(assessment, tmp_path):
    decision = Decision(
        generator=SCRIPT, ruling="not_approved", conditions="Copies.", decided_on=date(2030, 1, 2)
    )
    assessment.model_copy(update={"decision": decision}).save(tmp_path / "result.json")
    reopened = load_assessment(tmp_path / "result.json")
    theirs, others = (brief_content(reopened, name)["decision"] for name in (SCRIPT, MARKDOWN))
    assert ([words for words, ticked in theirs["choices"] if ticked], theirs["date"]) == (
        ["Not approved"],
        "2 January 2030",
    )
    assert not any(ticked for _, ticked in others["choices"])


def test_a_protected_release_has_its_proof_apart_from_its_tests_and_a_claim_has_none(assessment):
    from privacy_core import protect

    real, domain = patients(1), {"age": {"range": [18, 100]}, "GENE0": {"range": [4_000, 6_000]}}
    releases = {
        "Tight": protect(real, domain, 1, rows=60, domain_is_public=True),
        "Loose": protect(real, domain, 2, rows=60, domain_is_public=True),
    }
    found = assess(
        real, releases, settings=Settings(**SMALL_RUN, attacks=["membership"], privacy_models=False)
    )
    one, two = pages_of(brief_pdf(found, "Tight"))
    assert all(text in one for text in ("ε = 1 ", releases["Tight"].certificate.sha256, "The proof supports"))
    assert all(text in two for text in ("Proven", "Tested", "Not covered", "so far: ε = 3"))
    protect(real, domain, 1)
    assert "Do not release it yet" in pages_of(brief_pdf(found, "Loose"))[0]
    assert [label for label, _ in brief_content(assessment, MARKDOWN)["proof"]] == ["Claimed"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"brief": "Nobody"}, "no generator called Nobody"),
        ({"context": {"acess": "open"}}, "acess. The form's fields are purpose"),
        ({"context": {"access": "public"}}, "'open' or 'controlled'"),
        ({"context": {"review_date": "next year"}}, "review_date"),
        ({"context": ["open"]}, "object of fields"),
    ],
)
def test_a_wrong_name_or_form_gets_a_message_and_no_file(assessment, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        assessment.report(tmp_path / "brief.pdf", **options)
    assert not list(tmp_path.iterdir())
