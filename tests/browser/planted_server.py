"""`streamlit run app.py`, with two planted faults, work that never ends, and a weak reference to every table.

The faults strike patients named after CANARY, and their messages quote them as a library's might. With the seed ENDLESS
a run waits to be cancelled, and with ENDLESS_OPINION its second opinion. On SIGUSR1 the server logs how many tables
with a column called MARKED are alive.
"""

import gc
import signal
import sys
import threading
import time
import weakref
from dataclasses import replace

import pandas as pd
from streamlit.web.cli import main

from privacy_core.assessment import run
from privacy_core.attacks.registry import ATTACKS, LINKABILITY
from privacy_core.parallel import beat
from privacy_core.study.model import Study
from privacy_core.study.preview import CohortPreview

CANARY = "Zebedee"
MARKED = "marked"
ENDLESS, ENDLESS_OPINION = 31_415, 27_182
_made = []


def failing_attack(encounter):
    while encounter.release and encounter.settings.seed == ENDLESS:
        beat()
        time.sleep(0.05)
    if CANARY in (identifiers := str(encounter.cohort.study.people.identifiers)):
        raise ValueError(f"cannot use {identifiers}")
    return LINKABILITY.run(encounter)


def endless_opinion(finished, mode, progress, ask=run.add_second_opinion):
    while finished.assessment.settings.seed == ENDLESS_OPINION:
        progress(0.5, "Anonymeter is halfway")
        time.sleep(0.05)
    return ask(finished, mode, progress)


def failing_split(preview, patients, seed, split=CohortPreview.held_out):
    if patients == 1:
        raise ValueError(f"cannot split {CANARY}0")
    return split(preview, patients, seed)


def follow(kind):
    def note(self, *arguments, original=kind.__init__, **more):
        original(self, *arguments, **more)
        _made.append(weakref.ref(self))

    kind.__init__ = note


def log_survivors():
    alive = [table for each in list(_made) if (table := each()) is not None]
    names = [
        each.clinical_names if isinstance(each, Study) else getattr(each, "columns", ()) for each in alive
    ]
    print(f"surviving tables: {sum(MARKED in list(each) for each in names)}")


if __name__ == "__main__":
    ATTACKS[LINKABILITY.name] = replace(LINKABILITY, run=failing_attack)
    run.add_second_opinion = endless_opinion
    CohortPreview.held_out = failing_split
    follow(pd.core.generic.NDFrame)
    follow(Study)
    signal.signal(signal.SIGUSR1, lambda *_: threading.Thread(target=log_survivors).start())
    gc.disable()  # a table must not have to wait for a collection that happens by chance
    main(["run", "app.py", "--server.port", sys.argv[1]])
