"""Checks whether a synthetic version of a patient cohort gives its patients away.

The names here, in `privacy_core.plot` and in `privacy_core.synomicsbench` are public. Everything else may change.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from privacy_core import protect
    from privacy_core.api import Assessment, assess, examine, load_assessment
    from privacy_core.errors import InputError
    from privacy_core.settings import Settings
    from privacy_core.tables import read_table
    from privacy_core.trials import run_trials

__all__ = [
    "Assessment",
    "InputError",
    "Settings",
    "assess",
    "examine",
    "load_assessment",
    "protect",
    "read_table",
    "run_trials",
]

# Imported on first use, so that the command starts without loading what it does not need. The rest are in api.
_HOMES = {"InputError": "errors", "Settings": "settings", "read_table": "tables", "run_trials": "trials"}

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name == "protect":  # a package that can be called
        return import_module(f"{__name__}.protect")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
