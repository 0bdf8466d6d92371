import itertools
import re
import subprocess

import pytest

from privacy_core import InputError, Settings, assess, protect
from privacy_core.assessment.record import Decision
from privacy_core.assessment.result import InputFile
from privacy_core.assessment.storage import with_form
from privacy_core.attacks.spec import LEAK_KINDS
from privacy_core.presentation.report import as_pdf, brief_html, evidence, pdf, render_report
from privacy_core.presentation.wording.recommendation import TABLE, recommend
from privacy_core.stats.results import Finding, Recognised
from privacy_core.values import Estimate
from tests.protect.noise import seeded_noise
from tests.report.paper import pages_of, text_of
from tests.report.planted import FORMULA, IMAGE, MARKDOWN, SCRIPT, SMALL_RUN, markers, patients

TYPST = '#panic("ran") $x$ *b* @ref <label> // #import "@preview/x:1.0.0" \\ ]'
FORM = {
    "legal_basis": "Broad consent",
    "purpose": "Teaching",
    "recipient": "Πανεπιστήμιο Москва",
    "review_date": "2031-05-03",
}


def brief_pdf(assessment, name, **more):
    return as_pdf(brief_html(assessment, name, **more))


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
        "good for",
        "60 rows",
        "sex, age",
        "Finding genes",
        "Do not share this file",
    ):
        assert text in one
    assert all(text in one for text in ("Teaching", "Broad consent", FORM["recipient"], "3 May 2031"))
    for text in (
        *evidence.QUESTIONS,
        "whoever runs the generator",
        "is recalled",
        "05/2014",
        "What was not tested",
        "Attempts so far",
        "Signature",
    ):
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


def test_a_script_without_a_font_is_named_and_never_an_empty_box(assessment, caplog):
    """No font has a glyph for an unassigned code point. Typst brings one for Greek and Arabic."""
    page = brief_html(with_form(alone(assessment), {"recipient": "Γιώργος محمد \u0378\u0379 Ltd"}), "G")
    one, _ = pages_of(as_pdf(page))
    assert "Γιώργος" in one
    assert one.count(pdf.STAND_IN) == 1
    assert "no font for \u0378, \u0379" in caplog.text.replace(" and ", ", ")
    assert "\u0378" in page
    assert pdf.font_warning("Γιώργος محمد ε ≥ “x”") == ""


@pytest.mark.parametrize("word", ["W", "long words "])
def test_the_longest_answers_fit_two_pages(assessment, tmp_path, word):
    long = word * 2_000
    files = tuple(
        InputFile(role="release", name=f"{n}{long}", sha256="f" * 64, generator=long) for n in range(30)
    )
    crowded = alone(assessment, name=long, summary=long, replicates=tuple(file.name for file in files))
    form = dict.fromkeys(("title", "author", "purpose", "recipient", "legal_basis", "controls"), long)
    crowded.model_copy(update={"inputs": files}).report(tmp_path / "brief.pdf", brief=long, context=form)
    one, two = pages_of((tmp_path / "brief.pdf").read_bytes())
    assert "lists 26 more" in one
    assert "Recommendation" in one
    assert "Signature" in two
    for right, bottom in word_corners(tmp_path / "brief.pdf"):
        assert right < 552
        assert bottom < 830


@pytest.mark.parametrize(("count", "pages"), [(9, 2), (150, None)])
def test_no_condition_is_cut_and_only_the_decided_release_has_them(assessment, count, pages):
    lines = [f"Condition {n}: the recipient reports each year on all use of the file." for n in range(count)]
    decided = assessment.with_decision(
        Decision(generator=MARKDOWN, ruling="approved_with_conditions", conditions="\n".join(lines))
    )
    printed = pages_of(brief_pdf(decided, MARKDOWN))
    assert all(line in " ".join(printed) for line in lines)
    if pages:
        assert len(printed) == pages
        assert all(text in printed[-1] for text in (*lines, "Signature"))
    assert lines[-1] in " ".join(pages_of(as_pdf(render_report(decided, MARKDOWN))))
    other = text_of(brief_html(decided, FORMULA))
    assert "Condition 0" not in other
    assert "The committee: approved with conditions" in other


def test_a_stale_run_and_a_past_review_date_show_on_its_face(assessment):
    assert "Out of date" not in brief_html(assessment, SCRIPT)
    assert "has passed" not in brief_html(with_form(assessment, {"review_date": "2999-01-01"}), SCRIPT)
    pages = pages_of(brief_pdf(with_form(assessment, {"review_date": "2001-02-03"}), SCRIPT, is_stale=True))
    assert all("have changed since this run" in page for page in pages)
    assert "3 February 2001, has passed" in pages[0]


def test_a_risk_that_was_not_found_is_not_stated(assessment):
    for page in (brief_html(assessment, MARKDOWN), render_report(assessment, MARKDOWN)):
        assert not [kind for kind in LEAK_KINDS.values() if kind.who_learns in text_of(page)]


def test_a_verdict_on_trials_says_so_and_misses_no_holdout(assessment):
    tried = alone(assessment, verdict="no_leak_found", reference_kind="trials")
    for page in (brief_html(tried, "G"), render_report(tried, "G")):
        assert "rests on trial runs, and on the maker's having used the same settings" in text_of(page)
        assert not re.search(
            "holdout|held.out|Cannot tell(?!”)", text_of(page).replace("against its holdout", "")
        )
    files = (InputFile(role="cohort", name="real.csv", sha256="0" * 64),)
    assert "--trials G=FOLDER" in render_report(tried.model_copy(update={"inputs": files}))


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
        assert recommend(found, found.generator("G")).headline.startswith(
            re.split("[.;]", LEAK_KINDS[kind].advice)[0]
        )
        assert not re.search(
            r"\b(safe|anonymous)\b", text_of(brief_html(found, "G")) + str(TABLE), re.IGNORECASE
        )


def test_a_pass_by_the_first_release_is_no_longer_one(assessment):
    old = alone(assessment, verdict="no_leak_found").model_copy(update={"migrated_from": 1})
    one, _ = pages_of(brief_pdf(with_form(old, {"participation_sensitive": False}), "G"))
    assert "predates" in one
    assert "Do not release it yet" in one
    assert "None shown" not in one


def test_the_picture_draws_the_counts_in_the_sentences(assessment):
    def dots(found, name="G"):
        crowds = re.findall(r'viewBox="0 0 200 50".*?</svg>', brief_html(found, name), re.DOTALL)
        return [100 - crowd.count('fill="#dde1e5"') for crowd in crowds]

    assert dots(assessment, SCRIPT) == [100]
    recognised = Recognised(share=Estimate(value=0.77, low=0.7, high=0.85), false_positive_rate=0.22)
    assert dots(leaking(assessment, "membership", recognised=recognised)) == [77, 22]
    assert dots(alone(assessment, verdict="no_leak_found")) == []
    # Some are recognised, but the file names its patients: the picture must not reassure.
    assert dots(leaking(assessment, "records", recognised=recognised)) == []


def test_a_first_protected_release_is_supported_by_its_proof_and_later_ones_are_picks(assessment):
    real, domain = patients(1), {"age": {"range": [18, 100]}, "GENE0": {"range": [4_000, 6_000]}}
    settings = Settings(**SMALL_RUN, attacks=["membership"], privacy_models=False)

    def audited(epsilon, earlier):
        with seeded_noise():
            release = protect(real, domain, epsilon, rows=60, domain_is_public=True)
        return assess(real, {"Protected": release}, holdout=patients(5), settings=settings, earlier=earlier)

    first = audited(1, assessment)
    one, two = pages_of(brief_pdf(first, "Protected"))
    assert all(text in one for text in ("Proven at ε = 1.", "The proof supports", "In an earlier run: leak"))
    assert all(text in two for text in ("Tested", "Not covered", "9.98", "certificate goes out"))
    assert "δ" not in one
    assert "not a pass" not in one
    assert "picking" not in first.model_dump_json() + two + render_report(first)

    second = audited(2.5, first)
    one, two = pages_of(brief_pdf(second, "Protected"))
    assert "picking the one that passes" in two
    assert "Do not release it yet" in one
    assert "Proven at" not in one
    assert "Claimed" in text_of(brief_html(assessment, MARKDOWN))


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
