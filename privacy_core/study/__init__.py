"""DataFrames and column roles, checked and encoded once into a Study."""

from privacy_core.names.columns import ColumnComparison, Selection, select_columns
from privacy_core.study.build import build_study, study_without_releases
from privacy_core.study.model import ClinicalColumn, People, Release, Study, Table
from privacy_core.study.sheet import apply_missing_indicators

__all__ = [
    "ClinicalColumn",
    "ColumnComparison",
    "People",
    "Release",
    "Selection",
    "Study",
    "Table",
    "apply_missing_indicators",
    "build_study",
    "select_columns",
    "study_without_releases",
]
