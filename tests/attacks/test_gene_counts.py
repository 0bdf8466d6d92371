"""The attacks at 1, 3, 10… genes."""

import pytest

from tests.attacks.stage import judged
from tests.attacks.test_completion import HOLDOUT, OTHERS, REAL, RELEASE


@pytest.fixture(scope="module")
def leaking():
    return judged(REAL, RELEASE, HOLDOUT, gene_counts=True)


@pytest.mark.parametrize("attack", ["linkability", "inference", "membership", "completion"])
def test_each_attack_from_genes_runs_at_each_count(leaking, attack):
    counts = {
        (each.known_genes, each.further)
        for each in leaking.results
        if each.attack == attack and each.known_genes
    }
    assert counts == {(genes, True) for genes in (1, 3, 10, 30, 100)} | {
        (genes, False) for genes in (60, 120, 180, 240)
    }


def test_they_change_neither_the_tests_nor_the_privacy_score(leaking):
    plain = judged(REAL, RELEASE, HOLDOUT, gene_counts=False)

    def deciding(generator):
        return [
            (each.configuration, each.adjusted_p_value)
            for each in generator.results
            if not each.further and not each.secret
        ]

    assert deciding(leaking) == deciding(plain)
    assert (leaking.privacy_score, leaking.risks) == (plain.privacy_score, plain.risks)


def test_the_genes_needed_are_the_fewest_with_a_leak(leaking):
    assert leaking.genes_needed in (3, 10, 30)
    assert not any(
        each.established for each in leaking.results if (each.known_genes or 240) < leaking.genes_needed
    )


def test_they_are_not_tested_where_nothing_leaks():
    quiet = judged(REAL, OTHERS, HOLDOUT, gene_counts=True)
    assert quiet.genes_needed is None
    assert {each.adjusted_p_value for each in quiet.results if each.further} == {None}
