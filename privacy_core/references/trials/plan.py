"""Which patients each trial leaves out, and how its table is marked. Both follow from the cohort and a seed."""

import hashlib
import zlib
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from privacy_core.errors import InputError, counted
from privacy_core.references.trials.marks import Mark, choose_marks
from privacy_core.seeds import stream
from privacy_core.study.checks import FEWEST_PATIENTS
from privacy_core.study.preview import CohortPreview
from privacy_core.values import Array, Frozen

USUAL_PARTS, USUAL_SEED = 5, 42
FEWEST_PARTS, MOST_PARTS = 3, 20


class Plan(Frozen):
    """How a cohort is cut and marked. It names columns, and holds nothing about any one patient."""

    format_version: Literal[1] = 1
    cohort: str  # a digest of the patients' values, in any order of rows and columns
    seed: int = Field(ge=0)
    marks: tuple[Mark, ...] = Field(min_length=FEWEST_PARTS, max_length=MOST_PARTS)  # one a part

    @property
    def parts(self) -> int:
        return len(self.marks)

    @property
    def shows_in_its_marks(self) -> bool:
        """Whether marked releases show that they are of this plan. One column's marks are the same under any cut."""
        return len(self.marks[0].columns) > 1

    def part_of(self, cohort: pd.DataFrame, units: Array) -> Array:
        """For each patient, their part. `units` gives each row's patient. Raises InputError for another cohort."""
        keys = _patient_keys(cohort, units)
        if _digest(keys) != self.cohort:
            raise InputError(
                "The trials were planned for another cohort, or its patients or values have changed since. Give "
                "the cohort as it was then, or run the trials again."
            )
        parts = np.empty(len(keys), np.int64)
        parts[np.argsort(keys, kind="stable")] = (
            stream(self.seed, "parts").permutation(len(keys)) % self.parts
        )
        return parts


def plan_trials(
    cohort: pd.DataFrame, preview: CohortPreview, parts: int = USUAL_PARTS, seed: int = USUAL_SEED
) -> Plan:
    """Plans the trials, the same for the same cohort. Raises InputError if it cannot be cut so, or marked."""
    if not FEWEST_PARTS <= parts <= MOST_PARTS or seed < 0:
        raise InputError(
            f"Trial runs take {FEWEST_PARTS} to {MOST_PARTS} parts, and a seed that is not negative."
        )
    if preview.patients < max(2 * FEWEST_PATIENTS, 2 * parts):
        raise InputError(
            f"{counted(preview.patients, 'patient')} cannot be cut into {parts} parts worth training on."
        )
    digest, columns = _digest(_patient_keys(cohort, preview.units)), preview.columns
    named = cohort.set_axis([str(name) for name in cohort.columns], axis=1).select_dtypes("number")
    named = named.loc[:, ~named.columns.duplicated(keep=False)]
    numbers = columns[columns["role"].isin(["clinical", "transcriptomic"]) & columns["kind"].eq("number")]
    numbers = numbers[numbers.index.isin(named.columns)]
    layers = numbers.loc[numbers["layer"] != "", "layer"]
    genes = layers.index[layers == layers.mode().iloc[0]] if len(layers) else layers.index
    # The marks follow from the parts, so that releases of another cut cannot pass for these.
    marks = choose_marks(named, list(genes), list(numbers.index), parts, stream(seed, "marks", digest, parts))
    return Plan(cohort=digest, seed=seed, marks=marks)


def _patient_keys(cohort: pd.DataFrame, units: Array) -> Array:
    """A hash of each patient's numbers, whatever their roles and types; and of texts only if there are ties."""
    is_text = np.array([dtype.kind not in "fiuM" for dtype in cohort.dtypes], bool)
    is_number = np.array([dtype.kind in "fiu" for dtype in cohort.dtypes], bool)
    texts = cohort.loc[:, is_text].astype("string")
    in_texts = texts.apply(pd.to_numeric, errors="coerce")
    by_row = np.zeros(len(cohort), np.uint64)
    for numbers in (cohort.loc[:, is_number], in_texts):
        # Adding 0 turns −0 into 0.
        values = np.nan_to_num(numbers.to_numpy(np.float32, na_value=np.nan)) + np.float32(0)
        bits = values.view(np.uint32)
        by_row += (bits * bits + bits).sum(axis=1, dtype=np.uint64)
    if len(np.unique(by_row)) < len(by_row):
        for _, column in texts.mask(in_texts.notna().to_numpy(bool)).items():
            by_row += np.array([zlib.crc32(text.strip().encode()) for text in column.fillna("")], np.uint64)
    keys = np.zeros(units.max() + 1, np.uint64)
    np.add.at(keys, units, by_row)
    return keys


def _digest(keys: Array) -> str:
    return hashlib.sha256(np.sort(keys).data).hexdigest()
