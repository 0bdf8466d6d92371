"""`cohort-audit trials`: the training tables of trial runs, and running a generator on them."""

from pathlib import Path
from typing import Annotated

import typer

from privacy_core.assessment.storage import settings_from_json
from privacy_core.cli.options import BAD_INPUT, CohortFiles, SettingsFile, check_paths, option
from privacy_core.cli.progress import reporting
from privacy_core.cli.terminal import complain, say
from privacy_core.trials import TrialFailed, run_trials

_INTERRUPTED = 130


def trials(
    real: CohortFiles,
    out: Annotated[Path, option("FOLDER", "For the training tables, the plan and the releases.")],
    parts: Annotated[int, option("N", "How many parts the cohort is cut into.")] = 5,
    seed: Annotated[int, option("N", "The same seed gives the same parts.")] = 42,
    generator: Annotated[
        str | None,
        option("COMMAND", "Makes a release, as in 'python make.py {train} {out}'. No shell runs it."),
    ] = None,
    jobs: Annotated[int, option("N", "How many trials run at once on this machine.")] = 1,
    scheduler: Annotated[
        str | None, option("ADDRESS", "A Dask scheduler. Patient data goes to its workers.")
    ] = None,
    settings_file: SettingsFile = None,
) -> None:
    check_paths([*real, settings_file], [])
    settings = settings_from_json(settings_file.read_bytes()) if settings_file else None
    complain(
        f"The training tables in {out} hold patient data. Only you can read them: keep them as you keep the "
        "cohort."
    )
    try:
        with reporting() as progress:
            run_trials(
                real,
                generator,
                parts,
                seed=seed,
                folder=out,
                jobs=jobs,
                scheduler=scheduler,
                settings=settings,
                progress=progress,
            )
    except TrialFailed as failure:
        for line in f"Error: {failure}".splitlines():
            complain(line)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        complain("Interrupted. Finished trials are kept: run the same again to go on with the rest.")
        raise typer.Exit(_INTERRUPTED) from None
    if generator is None:
        say(f"Train the generator on each of the {parts} tables in {out}, as README.txt there says.")
    say(f"With its releases there, add --trials NAME={out} to `cohort-audit assess`.")
