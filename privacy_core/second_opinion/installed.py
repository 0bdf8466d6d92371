"""Whether Anonymeter is here. It is a dependency only on the Pythons that it installs on."""

import sys
from importlib.metadata import version
from importlib.util import find_spec


def why_absent() -> str | None:
    """Why Anonymeter cannot run, and the way out; None if it can."""
    if find_spec("anonymeter"):
        return None
    if sys.version_info >= (3, 13):
        return (
            f"It cannot be installed on Python 3.{sys.version_info.minor}, because it needs an older NumPy. "
            "No verdict depends on it. For its second opinion, install Cohort Audit on Python 3.11 or 3.12."
        )
    return "It is not installed. No verdict depends on it. For its second opinion, install anonymeter 1.1.0."


def anonymeter_version() -> str:
    return "not installed" if why_absent() else version("anonymeter")
