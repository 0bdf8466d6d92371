"""What follows from a workspace's files and settings before a run, remembered so that clicks stay quick."""

from collections.abc import Mapping

import pandas as pd

from pages.server.datasets import Dataset, Purpose
from pages.server.workspace import Workspace
from privacy_core.assessment.storage import settings_from_json
from privacy_core.errors import InputError, name_list
from privacy_core.names.columns import ColumnComparison
from privacy_core.settings import Settings, named_columns, without_columns
from privacy_core.study.preview import CohortPreview
from privacy_core.tables import LoadedTable

TAGGING = {"roles", "layers", "kinds", "missing_markers"}  # the settings on which the suggestions depend


def table_of(space: Workspace, purpose: Purpose) -> LoadedTable:
    table = space.table(purpose)
    if table is None:
        raise InputError(f"Add the {purpose} first.")
    return table


def preview(space: Workspace, purpose: Purpose = "cohort") -> CohortPreview:
    """The cohort or the holdout with its roles, which are worked out once for each change of tags."""
    now = space.snapshot()
    table, chosen = table_of(now, purpose), {name: getattr(now.settings, name) for name in TAGGING}
    key = [each.fingerprint for each in now.of(purpose)], chosen
    return space.remember(f"{purpose} preview", key, lambda: _preview(table.frame, Settings(**chosen)))


def _preview(frame: pd.DataFrame, settings: Settings) -> CohortPreview:
    try:
        return CohortPreview(frame, settings)
    except InputError as error:
        # The pages must still open, for the steward to correct the layers there.
        suggested = CohortPreview(frame, settings.model_copy(update={"layers": {}}))
        suggested.layer_fault = str(error)
        return suggested


def columns(space: Workspace) -> pd.DataFrame:
    """Each of the cohort's columns with its "role", "layer" and "kind"."""
    return preview(space).columns


def clinical_names(space: Workspace, kind: str | None = None) -> list[str]:
    clinical = columns(space).query("role == 'clinical'")
    return list(clinical.index if kind is None else clinical.index[clinical["kind"] == kind])


def has_genes(space: Workspace) -> bool:
    return bool((columns(space)["role"] == "transcriptomic").any())


def count_attacked(space: Workspace) -> int:
    return int(columns(space)["role"].isin(["clinical", "transcriptomic"]).sum())


def tag(
    space: Workspace,
    roles: Mapping[str, str],
    kinds: Mapping[str, str],
    layers: Mapping[str, str] | None = None,
) -> None:
    """Corrects roles, kinds and layers, each by column. A column in `layers` takes the layers' role.

    One that stops being clinical leaves the settings that name it.
    """
    roles = {**roles, **dict.fromkeys(layers or (), "transcriptomic")}
    space.change(
        **without_columns(space.settings, {name for name, role in roles.items() if role != "clinical"})
    )
    settings = space.settings
    members = {
        layer: [name for name in names if name not in roles] for layer, names in settings.layers.items()
    }
    for name, layer in (layers or {}).items():
        members.setdefault(layer, []).append(name)
    space.change(
        roles={**settings.roles, **roles},
        kinds={**settings.kinds, **kinds},
        layers={layer: names for layer, names in members.items() if names},
        known_columns=() if "transcriptomic" in roles.values() else settings.known_columns,
        bands={name: width for name, width in settings.bands.items() if kinds.get(name) != "category"},
    )


def corrected(space: Workspace) -> list[str]:
    """The cohort's columns whose role, layer or kind was set rather than suggested."""
    settings, names = space.settings, columns(space).index
    layered = [name for members in settings.layers.values() for name in members]
    return list(names[names.isin([*settings.roles, *settings.kinds, *layered])])


def _taken_as_clinical(settings: Settings) -> list[str]:
    return list(dict.fromkeys(name for names in named_columns(settings).values() for name in names))


def misnamed(space: Workspace) -> list[str]:
    """Columns that the settings take to be clinical and that are not, as when they came from another cohort."""
    clinical = set(clinical_names(space))
    return [name for name in _taken_as_clinical(space.settings) if name not in clinical]


def comparisons(space: Workspace) -> dict[str, ColumnComparison]:
    """How the holdout's and each release's columns stand to the cohort's, by the table's name."""
    now = space.snapshot()

    def compare() -> dict[str, ColumnComparison]:
        by_header: dict[tuple[str, ...], ColumnComparison] = {}
        found = {}
        for each in now.datasets:
            if each.table and each.purpose in ("holdout", "release"):
                header = tuple(each.table.frame.columns.tolist())
                if header not in by_header:
                    by_header[header] = preview(space).compare(each.table.frame, each.name, now.settings)
                found[each.name] = by_header[header]
        return found

    files = [[upload.fingerprint for upload in each.uploads] for each in now.datasets]
    return space.remember("comparisons", (files, preview(space), now.settings.column_matches), compare)


def unusable_releases(space: Workspace) -> dict[str, str]:
    """Why, by the release's name: it was not read, or has none of the cohort's columns."""
    faults = {each.name: each.fault for each in space.of("release") if each.fault}
    if space.table("cohort") is None:
        return faults
    attacked, absent = count_attacked(space), absent_columns(space)
    unrelated = {
        name: f"{name} has none of the cohort's columns ({name_list(names)}), so it is not assessed. Check "
        "that it was made from this cohort and has patients in rows, or match its columns on the Columns page."
        for name, names in absent.items()
        if len(names) == attacked
    }
    return unrelated | faults


def usable_releases(space: Workspace) -> list[Dataset]:
    unusable = unusable_releases(space)
    return [each for each in space.of("release") if each.name not in unusable]


def absent_columns(space: Workspace) -> dict[str, tuple[str, ...]]:
    """The cohort's clinical columns and genes that a release lacks, by its name."""
    try:
        found = comparisons(space)
    except InputError:
        return {}  # the matches' editor and the checks before a run say why
    releases = [each.name for each in space.of("release") if each.name in found]
    return {name: found[name].absent for name in releases if found[name].absent}


def unaccepted_gaps(space: Workspace) -> dict[str, tuple[str, ...]]:
    """The columns that each usable release lacks, until the steward has agreed to go on without them."""
    accepted, absent = space.accepted_gaps, absent_columns(space)
    return {
        each.name: absent[each.name]
        for each in usable_releases(space)
        if each.name in absent and accepted.get(each.name) != absent[each.name] and not _is_panel(space, each)
    }


def _is_panel(space: Workspace, release: Dataset) -> bool:
    """A differentially private release holds a chosen few of the columns."""
    is_private = release.simulated or release.generator in space.settings.budgets
    return is_private and not comparisons(space)[release.name].extra


def missing_step(space: Workspace) -> str | None:
    """What must still be done on the Data page. One bad release does not hold up the others."""
    if waiting := [each.upload.name for each in space.waiting]:
        return f"Say on the Data page where these belong: {name_list(waiting)}."
    if faulty := [each for each in (*space.of("cohort"), *space.of("holdout")) if each.fault]:
        files = [upload for each in faulty for upload in each.uploads]
        names = [each.name for each in files if each.problem] or [each.name for each in files]
        return f"There is a problem with {name_list(names)}. Mend it or remove the file on the Data page."
    if not space.of("cohort"):
        return "Start by adding the real cohort."
    generators = {each.generator for each in usable_releases(space)}
    if not generators:
        return "Add at least one synthetic release that can be assessed."
    if orphans := [each.name for each in space.of("trial") if each.generator not in generators]:
        return f"Say on the Data page which generator made these trials: {name_list(orphans)}."
    return None


def complete_settings(space: Workspace) -> Settings:
    """The settings with every suggestion written out, so that a later version repeats this run."""
    tags, settings = columns(space), space.settings
    quasi_identifiers, sensitive = preview(space).disclosure(settings)
    omics = tags["layer"][tags["layer"] != ""]
    layers = {layer: tuple(omics.index[omics == layer]) for layer in omics.unique()}
    return settings.model_copy(
        update={
            "roles": settings.roles | tags["role"].to_dict(),
            "layers": layers if len(layers) > 1 else settings.layers,
            "kinds": settings.kinds | tags["kind"][tags["role"] == "clinical"].to_dict(),
            "quasi_identifiers": quasi_identifiers,
            "sensitive": sensitive,
        }
    )


def load_settings(space: Workspace, content: bytes) -> None:
    """Puts a saved file in place of the settings, with a notice on how it fits the cohort.

    Raises InputError, and changes nothing, if it cannot be read or was made for another cohort.
    """
    settings, now = settings_from_json(content), space.settings
    # Unrelated cohorts often call their identifier the same.
    tagged = [name for name, role in settings.roles.items() if role != "identifier"]
    named = list(dict.fromkeys([*tagged, *settings.kinds, *_taken_as_clinical(settings)]))
    if not space.table("cohort") or space.is_simulated:
        space.described = frozenset(named)  # they wait for the visitor's own cohort
    unknown = [name for name in named if name not in space.described]
    lack = f"lacks {len(unknown):,} of the {len(named):,} columns that they name ({name_list(unknown)})"
    if len(named) - len(unknown) < min(len(named), len(space.described)) / 2:
        raise InputError(
            f"These settings were made for another cohort: this one {lack}. Nothing was changed."
        )
    # What was said of a file or a generator that the saved settings do not know still holds.
    kept = {"reading": now.reading | settings.reading, "budgets": now.budgets | settings.budgets}
    message = f"The settings are loaded, but this cohort {lack}." if unknown else "The settings are loaded."
    if not space.notice or not space.notice.earlier:
        space.notify(message)
    space.change_undoably(message, **dict(settings) | kept)
