"""The frozen value types that every layer shares."""

import math
from typing import Any, TypeAlias

import numpy.typing as npt
from pydantic import BaseModel, ConfigDict

Array: TypeAlias = npt.NDArray[Any]


class Frozen(BaseModel):
    """A value that can be saved as strict JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Estimate(Frozen):
    """A value with its confidence interval."""

    value: float
    low: float
    high: float


def rounded_up(limit: float) -> float:
    """An upper limit as it is shown: in hundredths, and never less than it is, floating-point error apart."""
    return math.ceil(round(100 * limit, 6)) / 100


def rounded_down(limit: float) -> float:
    """A lower limit as it is shown."""
    return math.floor(round(100 * limit, 6)) / 100
