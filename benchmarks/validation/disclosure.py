"""The releases of `leaks/disclosure.py` in the shared folder: from each, some of a patient's genes give the rest."""

from pathlib import Path

import pandas as pd

from benchmarks.validation.draws import SETTINGS
from benchmarks.validation.zoo import load
from privacy_core import assess

_SCRIPT_KNOWS = 200  # genes


def trial(folder: Path, case: str, seed: int) -> pd.DataFrame:
    """Rows for the leaking release and its twin, with and without the holdout."""
    script = load(folder, "disclosure")
    leak, twin = (script["make"](case, seed, harmless) for harmless in (False, True))
    proportions = (_SCRIPT_KNOWS / (leak.real.shape[1] - len(leak.clinical)),)
    releases, rows = {"leak": leak.releases, "twin": twin.releases}, []
    for name, holdout in (("whole", leak.holdout), ("none", None)):
        settings = SETTINGS.model_copy(update={"seed": seed})
        found = assess(leak.real, releases, holdout=holdout, clinical=leak.clinical, settings=settings)
        rows += [
            {"holdout": name, "generator": each.name, "verdict": each.verdict, "kind": each.leak_kind}
            for each in found.generators
        ]
    alone = settings.model_copy(update={"attacks": ("completion",), "proportions": proportions})
    found = assess(
        leak.real, {"leak": leak.releases}, holdout=leak.holdout, clinical=leak.clinical, settings=alone
    )
    ours = found.to_frame().query("secret.isna()")["success"].item()
    return pd.DataFrame(rows).assign(
        case=case, ours=ours, script=script["recovered"](leak, _SCRIPT_KNOWS)[0][0]
    )


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """By case: draws called attributes or worse, twins called leaks, and the share recovered from 200 genes."""
    leaks, twins = (rows[rows["generator"] == name] for name in ("leak", "twin"))
    found = leaks["kind"].isin(["attributes", "records"]).groupby([leaks["case"], leaks["holdout"]]).sum()
    alarms = (twins["verdict"] == "leak").groupby([twins["case"], twins["holdout"]]).sum()
    shares = rows.assign(ahead=rows["ours"] - rows["script"]).groupby("case")
    return pd.concat(
        [
            found.unstack().add_prefix("found, holdout "),
            alarms.unstack().add_prefix("twins, holdout "),
            shares[["ours", "script"]].mean(),
            shares["ahead"].min().rename("least lead"),
        ],
        axis=1,
    )
