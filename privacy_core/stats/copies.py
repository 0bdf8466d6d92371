"""Sorts out what the copy checks found in one release: several of them see the same copies."""

import numpy as np

from privacy_core.attacks.outcome import Copied, Copies
from privacy_core.attacks.registry import COPY_CHECKS
from privacy_core.study.derived import DERIVED_LAYERS
from privacy_core.values import Array

_NEARLY_AS_MANY = 0.8


def distinct(copies: Copies) -> Copies:
    """The finds worth telling apart. A whole copy has the patient's gaps and dates too, so these are told last."""
    told = _of_measured({key: each for key, each in copies.items() if key[1] not in DERIVED_LAYERS})
    derived = {key: each for key, each in copies.items() if key[1] in DERIVED_LAYERS and each.patients.any()}
    return told | _best(derived, told)


def _of_measured(copies: Copies) -> Copies:
    """A copy that is confined to some layers is told by layer."""
    found = {key: each for key, each in copies.items() if each.patients.any()}
    layers = list(dict.fromkeys(layer for _, layer in copies if layer))
    by_layer = [_best({key: each for key, each in found.items() if key[1] == layer}) for layer in layers]
    whole = {key: each for key, each in found.items() if key[1] is None}
    others = {key: each for key, each in whole.items() if not COPY_CHECKS[key[0]].is_copy}
    told: Copies = {key: each for of_layer in by_layer for key, each in of_layer.items()}
    if all(by_layer) and (together := _best(whole)):
        return together | _best(told, together) | others
    return told | _best(whole, told) | others


def _best(found: Copies, told: Copies | None = None) -> Copies:
    """The first check that finds nearly the most patients, and then any that add some beyond chance."""
    left = {key: each for key, each in found.items() if COPY_CHECKS[key[0]].is_copy}
    chosen: Copies = {}
    while left:
        known = copied_patients({**(told or {}), **chosen})
        new = {key: int((each.patients & ~known).sum()) for key, each in left.items()}
        # Real records elsewhere in the file need their own remedy, whoever they are.
        left = {
            key: each
            for key, each in left.items()
            if not known.any() or _adds_to(each, new[key]) or not COPY_CHECKS[key[0]].in_table
        }
        if left:
            key = next(key for key in left if new[key] >= _NEARLY_AS_MANY * max(map(new.__getitem__, left)))
            chosen[key] = left.pop(key)
    return chosen


def _adds_to(found: Copied, new: int) -> bool:
    """Whole copies also show in any few of their columns, so a find of a few columns must be mostly new."""
    if found.columns and new <= found.patients.sum() / 2:
        return False
    return new > 2 * found.by_chance + (found.by_chance > 0.01)


def copied_patients(copies: Copies) -> Array:
    """By patient; plain False where no check found a copy."""
    return np.any([each.patients for (name, _), each in copies.items() if COPY_CHECKS[name].is_copy], axis=0)


def copied_beyond_chance(copies: Copies) -> float:
    chance = sum(each.by_chance for (name, _), each in copies.items() if COPY_CHECKS[name].is_copy)
    return max(float(copied_patients(copies).sum()) - chance, 0.0)
