"""Anonymeter's own evaluators, as a second opinion. Anonymeter is imported only when they run."""

from privacy_core.second_opinion.internals import why_absent
from privacy_core.second_opinion.opinion import second_opinion
from privacy_core.second_opinion.protocol import run_protocol
from privacy_core.second_opinion.slicing import slice_study

__all__ = ["run_protocol", "second_opinion", "slice_study", "why_absent"]
