"""Splits a holdout off the cohort, and recognises the two parts when they come back as files."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pages.server import setup
from pages.server.datasets import Upload
from pages.server.workspace import Workspace
from privacy_core.assessment.storage import settings_to_json
from privacy_core.tables import ReadOptions, written_rows


@dataclass(frozen=True, eq=False)
class _Part:
    suggested: pd.DataFrame  # the roles, layers and kinds that needed no correction
    options: ReadOptions
    older_releases: set[str]  # for a holdout, the SHA-256 of each release file that was there by then


@dataclass
class Split:
    held_out: int | None = None  # patients, where the steward has chosen
    parts: dict[str, _Part] = field(default_factory=dict)  # those that were downloaded, by SHA-256


def part_csv(space: Workspace, held: int, is_holdout: bool) -> bytes:
    """The rows of `held` patients drawn at random, or all the other rows."""
    is_held = setup.preview(space).held_out(held, space.settings.seed)
    rows = np.flatnonzero(is_held == is_holdout)
    content = written_rows(setup.table_of(space, "cohort"), rows, for_spreadsheet=True)
    older = space.hashes("release") if is_holdout else set()
    part = _Part(setup.columns(space).drop(setup.corrected(space)), _options(space), older)
    space.state(Split).parts.setdefault(hashlib.sha256(content).hexdigest(), part)
    return content


def roles_json(space: Workspace) -> str:
    """The settings, for the two parts in place of the present files and generators."""
    reading = dict.fromkeys(("training.csv", "holdout.csv"), _options(space))
    return settings_to_json(
        setup.complete_settings(space).model_copy(update={"reading": reading, "budgets": {}})
    )


def _options(space: Workspace) -> ReadOptions:
    """The corrections to the cohort's first file that still apply once its cells are written as CSV."""
    options = space.uploads("cohort")[0].options
    return ReadOptions(identifier=options.identifier, missing_markers=options.missing_markers)


def continue_split(space: Workspace, uploads: Iterable[Upload]) -> None:
    """A file that was split off the cohort is read as the cohort was, and its columns keep their tags."""
    for upload in uploads:
        if upload.parsed and (part := space.state(Split).parts.get(upload.parsed.sha256)):
            space.change(reading={upload.name: part.options} | space.settings.reading)
            if space.table("cohort") and upload.parsed.sha256 in space.hashes("cohort"):
                _restore_tags(space, part.suggested.drop(setup.corrected(space), errors="ignore"))


def _restore_tags(space: Workspace, earlier: pd.DataFrame) -> None:
    earlier = earlier[earlier.index.isin(setup.columns(space).index)]
    # A corrected role can change what is suggested for the layers and kinds of the rest.
    differs = earlier["role"] != setup.columns(space)["role"][earlier.index]
    setup.tag(space, earlier["role"][differs].to_dict(), {})
    now = setup.columns(space).loc[earlier.index]
    kinds = earlier["kind"][(earlier["role"] == "clinical") & (earlier["kind"] != now["kind"])]
    layers = earlier["layer"] if (earlier["layer"] != now["layer"]).any() else earlier["layer"][:0]
    setup.tag(space, {}, kinds.to_dict(), layers[layers != ""].to_dict())


def trained_on_holdout(space: Workspace) -> dict[str, str]:
    """A warning, by name, for each release that was there before the holdout was split off the cohort."""
    parts = space.state(Split).parts
    older = {file for held in space.hashes("holdout") & parts.keys() for file in parts[held].older_releases}
    return {
        each.name: f"{each.name} was made before the holdout was split off, so its generator may have seen "
        "those patients, which would hide a leak. Train it again without them."
        for each in space.of("release")
        if each.hashes & older
    }
