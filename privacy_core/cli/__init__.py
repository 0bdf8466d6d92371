"""The `cohort-audit` command. Each file here is one of its commands, or what they share."""

import io
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from privacy_core import launch
from privacy_core.cli.options import BAD_INPUT, flag, option
from privacy_core.cli.terminal import complain, say
from privacy_core.errors import InputError

COMMANDS = {
    "assess": "Attacks each release and prints a verdict for each generator.",
    "trials": "Writes a training table without each part of the cohort, so that a verdict needs no holdout.",
    "report": "Writes the report, a brief or its annex from a saved result. It needs no patient data.",
    "verify": "Tells whether a file is the approved one, with its conditions. Exits with 3 if it was not assessed.",
    "protect": "Makes a differentially private release of the domain's columns. It takes no seed.",
}


def load_command(name: str) -> Any:
    """The function called `name` in the module called `name`, as a command."""
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(name, help=COMMANDS[name])(getattr(import_module(f"{__name__}.{name}"), name))
    return typer.main.get_command(single)


class _LazyGroup(TyperGroup):
    """Lists placeholders, and imports only the command that is run, since the numerical libraries take seconds."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, arguments = super().resolve_command(ctx, args)
        return name, name and load_command(name), arguments


# Rich's tracebacks print local variables, which would be patients' values.
app = typer.Typer(cls=_LazyGroup, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _name, _help in COMMANDS.items():
    app.command(_name, help=_help)(lambda: None)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The dashboard's port.")] = 8501,
    no_browser: Annotated[bool, flag("--no-browser", "Do not open a browser.")] = False,
    allowed_host: Annotated[list[str] | None, option("NAME", "The host name of a reverse proxy.")] = None,
    print_version: Annotated[bool, flag("--version", "Print the version.")] = False,
) -> None:
    """Checks whether a synthetic cohort gives its patients away. With no command, opens the dashboard."""
    if print_version:
        say(f"cohort-audit {version('cohort-audit')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        launch.serve(port, not no_browser, allowed_host or [])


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
