"""The `missingindicator_X` columns with which imputing pipelines record where X was missing."""

import numpy as np
import pandas as pd

from privacy_core.names.columns import match_names
from privacy_core.tables.cells.distinct import numbers_of

PREFIX = "missingindicator_"


def apply_missing_indicators(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with X blank wherever `missingindicator_X` is set, and without the indicators.

    Whole names are matched. A generator's fractional indicator is set from 0.5 up.
    """
    names = [str(name) for name in frame.columns.tolist()]
    indicators = {name[len(PREFIX) :]: at for at, name in enumerate(names) if name.startswith(PREFIX)}
    if not indicators:
        return frame
    kept = [at for at, name in enumerate(names) if not name.startswith(PREFIX)]
    position = {names[at]: at for at in reversed(kept)}
    matches = match_names(list(indicators), list(position), {})
    targets = [position[name] for name in matches.values()]

    cells = frame.iloc[:, [indicators[name] for name in matches]].to_numpy(dtype=object)
    is_set = (numbers_of(cells, ())[0] >= 0.5) | (cells.astype(str) == "T")  # R writes T for TRUE
    masked = frame.iloc[:, targets].mask(is_set)

    untouched = sorted(set(kept) - set(targets))
    result = pd.concat([frame.iloc[:, untouched], masked], axis=1).iloc[:, np.argsort(untouched + targets)]
    result.attrs = dict(frame.attrs)
    return result
