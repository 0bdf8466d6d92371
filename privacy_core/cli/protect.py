"""`cohort-audit protect`: a differentially private release."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from privacy_core.assessment.storage import assessment_from_json, settings_from_json
from privacy_core.cli.options import CohortFiles, check_paths, file_option, flag, option, split_names
from privacy_core.cli.progress import reporting
from privacy_core.cli.terminal import complain, say
from privacy_core.errors import InputError, counted
from privacy_core.files import write_atomically
from privacy_core.privacy_models.budget import promise
from privacy_core.protect import presets, release, review
from privacy_core.protect.certificate import Spending, certificate_path, read_certificate
from privacy_core.protect.domain import MOST_COLUMNS, read_domain
from privacy_core.protect.files import CohortFile, columns_of, open_files
from privacy_core.protect.ledger import LedgerFile, LedgerStore, columns_known, entries_on, total_of
from privacy_core.protect.records import read_cohort
from privacy_core.tables import RawFile, ReadOptions


def protect(
    real: CohortFiles,
    domain: Annotated[
        Path | None, file_option("JSON with the public range or categories of each column to release.")
    ] = None,
    epsilon: Annotated[float | None, option("E", "The privacy budget. Smaller protects more.")] = None,
    out: Annotated[
        Path | None, file_option("Save the release as CSV, and its certificate beside it.")
    ] = None,
    template: Annotated[
        Path | None, file_option("Only write a domain to fill in, from the header. It spends nothing.")
    ] = None,
    check: Annotated[
        bool, flag("--check", "Only say what would waste the budget. It spends nothing.")
    ] = False,
    domain_is_public: Annotated[
        bool | None,
        flag(
            "--domain-is-public/--domain-is-not-public",
            "Whether the columns, ranges and scaling were chosen without looking at these patients.",
        ),
    ] = None,
    delta: Annotated[float, option("D", "The chance that the promise fails.")] = 1e-6,
    rows: Annotated[int | None, option("N", "[default: a noisy count of the patients]")] = None,
    patient: Annotated[str | None, option("COLUMN", "Tells patients apart. [default: by its name]")] = None,
    missing: Annotated[
        str | None, option("A,B", "Further words or numbers that mean a missing value.")
    ] = None,
    genes_in_rows: Annotated[
        list[Path] | None, file_option("A file of the cohort whose header holds the patients.")
    ] = None,
    settings_file: Annotated[
        Path | None,
        file_option(
            "Settings whose `reading` gives a file's sheet, header row or decimal mark.", "--settings"
        ),
    ] = None,
    earlier: Annotated[
        list[Path] | None, file_option("A certificate or saved result of this cohort that the ledger lacks.")
    ] = None,
) -> None:
    sources = [*real, *(genes_in_rows or []), domain, settings_file]
    if template:
        check_paths(sources, [template])
        _write_template(template, _open(real, genes_in_rows or [], settings_file))
        return
    if domain is None or epsilon is None or not (out or check):
        raise InputError(
            "protect needs --domain, --epsilon and --out. --template FILE writes a domain to fill in."
        )
    check_paths(sources, [out, out and certificate_path(out)])
    check_paths(earlier or [], [out])
    if out:
        release.check_out(out)
    release.check_budget(epsilon, delta)
    described = read_domain(domain.name, domain.read_bytes())
    # A check counts what the real run would, in a copy of the ledger.
    ledger = LedgerStore(LedgerFile().entries()) if check else LedgerFile()
    told = [spending for path in earlier or [] for spending in _spendings(path)]
    files = _open(real, genes_in_rows or [], settings_file)
    cohort = read_cohort(
        files, described, patient, split_names(missing) or (), columns_known(ledger.entries())
    )
    release.check_rows(rows, len(cohort.domain))

    if out and certificate_path(out).is_file():  # replacing a release does not take back what it spent
        known = {each.terms.model for each in ledger.entries()}  # and perhaps as another cohort's
        replaced = _spendings(certificate_path(out))
        ledger.adopt([each for each in replaced if each.model not in known], cohort.table)
    strangers = ledger.adopt(told, cohort.table)
    complain(review.unit_sentence(cohort))
    complain(review.total_sentence(total_of(entries_on(ledger.entries(), cohort.table)), epsilon))
    faults = release.faults(cohort, epsilon, delta)
    for warning in (*faults, *strangers):
        complain(f"Warning: {warning}")
    if check or not out:
        say("Nothing was spent." if faults else "The cohort fits the domain. Nothing was spent.")
        return
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        domain_is_public = _ask(domain_is_public, epsilon)
    elif domain_is_public is None:
        complain(
            f"{review.DOMAIN_QUESTION} Answer with --domain-is-public, or later in the brief's form. "
            f"{review.UNLESS_PUBLIC}"
        )

    with reporting() as progress:
        made = release.spend(cohort, ledger, epsilon, delta, rows, domain_is_public, progress)
    made.save(out)
    size = f"{counted(len(made.table), 'row')}, {counted(len(cohort.domain), 'column')}"
    say(f"Wrote {out} ({size}) and {certificate_path(out).name}.")
    say(f"ε = {epsilon:g} and δ = {delta:g} for each {made.certificate.unit}. {promise(epsilon, delta)}")
    say(
        f"Patients were told apart by {cohort.patient}."
        if cohort.patient
        else "Each row was taken to be one patient. If some have several, name their column with --patient."
    )
    say(made.certificate.ledger.sentence)


def _ask(domain_is_public: bool | None, epsilon: float) -> bool:
    """Whatever was found, so that no cell decides whether a run stops."""
    if domain_is_public is None:
        domain_is_public = typer.confirm(review.DOMAIN_QUESTION, default=None, err=True)
    if not typer.confirm(f"Spend ε = {epsilon:g} now? It cannot be taken back.", err=True):
        say("Nothing was spent.")
        raise typer.Exit(1)
    return domain_is_public


def _open(real: list[Path], turned: list[Path], settings_file: Path | None) -> list[CohortFile]:
    reading = dict(settings_from_json(settings_file.read_bytes()).reading) if settings_file else {}
    for path in turned:
        options = reading.get(path.name, ReadOptions())
        reading[path.name] = options.model_copy(update={"orientation": "genes_in_rows"})
    return open_files([RawFile(path.name, path) for path in dict.fromkeys([*real, *turned])], reading)


def _write_template(path: Path, files: list[CohortFile]) -> None:
    if path.is_file():
        raise InputError(f"{path} exists, and may be a domain that you filled in. Choose another name.")
    names = columns_of(files)
    write_atomically(path, presets.template(names))
    listed = f"the first {MOST_COLUMNS:,} columns" if len(names) > MOST_COLUMNS else "each column"
    say(f"Wrote {path}, with a line for {listed} but the identifiers. Nothing was spent.")
    say(
        "Delete the lines that you do not need. Give each other a range or categories from a code book, never "
        'from the cohort. A name such as "MUT_*" covers many columns, and "whole": true declares whole numbers.'
    )


def _spendings(path: Path) -> tuple[Spending, ...]:
    content = path.read_bytes()
    is_result = b'"format_version"' in content and b'"generators"' in content
    ledger = (assessment_from_json(content) if is_result else read_certificate(path.name, content)).ledger
    return ledger.spendings if ledger else ()
