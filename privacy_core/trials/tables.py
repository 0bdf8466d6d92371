"""The training tables, their plan and the note for whoever runs the generator."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from privacy_core.assessment.trial_runs import NOTE, PLAN, TRAINING_TABLE, read_plan
from privacy_core.errors import InputError
from privacy_core.files import write_together
from privacy_core.references.trials.marks import place_of
from privacy_core.references.trials.plan import USUAL_PARTS, USUAL_SEED, plan_trials
from privacy_core.settings import Settings
from privacy_core.study.preview import CohortPreview
from privacy_core.tables import LoadedTable, written_rows

RELEASE = "release_{}.csv"
_NOTE = """Trial runs for Cohort Audit

CONFIDENTIAL: the files train_1.csv to train_{parts}.csv hold real patients' data. Keep them as you keep the cohort.

Each holds the cohort without one of {parts} parts. For each of them:

1. Train the generator afresh on that file alone. Use the very settings that made the release to be shared, and no
   saved model, cache or other table of these patients.
2. Draw about as many rows as that release has, with all the columns under their names.
3. Save them beside this note as release_1.csv, release_2.csv and so on. The numbers need not match.

Change nothing in the tables. In each, a few columns were exchanged or shifted on purpose, and may look wrong. That
mark tells which release came from which table, and is taken off again. So let the generator learn each column's
range from the table. Never share the trials' releases: they are for the audit alone. Keep {plan} with them.
"""


class TrainingTables:
    """A cohort cut into parts. Raises InputError if it cannot be."""

    def __init__(
        self,
        cohort: pd.DataFrame | LoadedTable,
        settings: Settings,
        parts: int = USUAL_PARTS,
        seed: int = USUAL_SEED,
    ):
        self._table = cohort if isinstance(cohort, LoadedTable) else None
        self.cohort = cohort.frame if isinstance(cohort, LoadedTable) else cohort
        preview = CohortPreview(self.cohort, settings)
        self.plan = plan_trials(self.cohort, preview, parts, seed)
        self._part_of_row = self.plan.part_of(self.cohort, preview.units)[preview.units]

    def frame(self, part: int) -> pd.DataFrame:
        """Everyone outside that part, with its mark."""
        rows = self.cohort.iloc[np.flatnonzero(self._part_of_row != part)]
        return self.plan.marks[part].applied(rows.reset_index(drop=True) if rows.index.name is None else rows)

    def csv(self, part: int) -> bytes:
        """The same, with each cell as the cohort's file wrote it."""
        if self._table is None:
            frame = self.frame(part)
            return str(frame.to_csv(index=frame.index.name is not None)).encode()
        marked = self.plan.marks[part].values(self.cohort)
        numbers = {
            place_of(self.cohort, name): values.to_numpy(float, na_value=np.nan)
            for name, values in marked.items()
        }
        return written_rows(self._table, np.flatnonzero(self._part_of_row != part), numbers)

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        yield PLAN, self.plan.model_dump_json(indent=1)
        yield NOTE, _NOTE.format(parts=self.plan.parts, plan=PLAN)
        for part in range(self.plan.parts):
            yield TRAINING_TABLE.format(part + 1), self.csv(part)

    def zipped(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, text in self.files():
                archive.writestr(name, text)
        return content.getvalue()

    def write(self, folder: Path) -> None:
        """Readable by the user alone. Raises InputError if the folder holds anything but these trials."""
        if (folder / PLAN).exists():
            if read_plan(PLAN, (folder / PLAN).read_bytes()) != self.plan:
                raise InputError(
                    f"{folder} holds the trials of another cohort, seed or number of parts. Name a new folder."
                )
        elif folder.is_dir() and any(folder.iterdir()):
            raise InputError(
                f"{folder} holds other files, which would be taken for releases. Name a new folder."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        for name, content in self.files():
            write_together({folder / name: content}, private={folder / name})
