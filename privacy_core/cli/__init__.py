"""The `cohort-audit` command. Each file here is one of its commands, or what they share."""

import io
import sys

import typer

from privacy_core.cli import assess, dashboard, protect, report, trials, verify
from privacy_core.cli.options import BAD_INPUT
from privacy_core.cli.terminal import complain
from privacy_core.errors import InputError

# Rich's tracebacks print local variables, which would be patients' values.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(dashboard.dashboard)
for command in (assess.assess, trials.trials, report.report, verify.verify, protect.protect):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that its encoding lacks must not stop the verdict
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        complain(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}. No file was changed." if error.filename else error
        complain(f"Error: {cause}")
        sys.exit(BAD_INPUT)
