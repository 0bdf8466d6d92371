"""Every attack, membership method and copy check. A new one is a file with its spec, and a name here or in names/."""

from importlib import import_module
from typing import Any

from privacy_core.attacks.file_search.checks import ELSEWHERE, IDENTIFIERS
from privacy_core.attacks.inference.learned import LEARNED
from privacy_core.attacks.membership.attack import spec_with
from privacy_core.attacks.spec import AttackSpec, CopySpec, MethodSpec, Spec
from privacy_core.names.attacks import METHOD_NAMES


def _specs(*modules: str) -> dict[str, Any]:
    specs = (import_module(f"privacy_core.attacks.{module}").SPEC for module in modules)
    return {spec.name: spec for spec in specs}


METHODS: dict[str, MethodSpec] = _specs(*(f"membership.{name}" for name in METHOD_NAMES))
# Where several checks find the same patients, the first of them says how.
COPY_CHECKS: dict[str, CopySpec] = _specs(
    "copies.close_row",
    "copies.records",
    "copies.rescaled",
    "copies.blurred",
    "copies.few_columns",
    "copies.relabelled",
    "copies.row_order",
) | {spec.name: spec for spec in (IDENTIFIERS, ELSEWHERE)}
_SCORED: dict[str, AttackSpec] = _specs(
    "singling_out.univariate", "singling_out.multivariate", "linkability", "inference.nearest_row"
)
MEMBERSHIP = spec_with(METHODS)
ATTACKS: dict[str, AttackSpec] = _SCORED | {MEMBERSHIP.name: MEMBERSHIP} | _specs("completion.attack")
SCORED_ATTACKS = tuple(name for name, spec in ATTACKS.items() if spec.scored)
UNIVARIATE, MULTIVARIATE, LINKABILITY, INFERENCE = _SCORED.values()
COMPLETION = ATTACKS["completion"]


def spec_of(attack: str, method: str | None = None) -> Spec:
    """The spec of a result's or a finding's method if it has one, else of its attack or copy check.

    Raises KeyError for a name that is not registered.
    """
    specs: dict[str, Spec] = {**METHODS, LEARNED.name: LEARNED} if method else {**ATTACKS, **COPY_CHECKS}
    return specs[method or attack]
