import numpy as np
import pandas as pd
import pytest

from privacy_core.errors import InputError
from privacy_core.tables.origin import ColumnBlock, Origin, set_origin
from tests.study.cohorts import assert_copy, fresh, study_of, warned

ROWS = 120
CLINICAL = fresh(ROWS, genes=0)


def block(kind, form, columns, seed=0):
    rng = np.random.default_rng(seed)
    shape = (ROWS, columns)
    logs = rng.normal(1, 3, columns) + rng.standard_normal(shape)
    values = {
        "continuous": rng.normal(8, 2, shape).round(4),
        "counts": rng.poisson(np.exp(logs + 4)),
        "sparse counts": rng.poisson(np.exp(logs - 3)),
        "log counts": np.log2(1 + rng.poisson(np.exp(logs - 3))),
        "tpm": (np.exp(logs - 3) * (logs > -2)).round(2),
        "rsem": rng.poisson(np.exp(logs)) + (rng.random(shape) < 0.01) * (logs > 0) * 0.37,
        "presence": (rng.random(shape) < rng.beta(1, 12, columns) + 0.02).astype(int),
        "levels": rng.choice([-2, -1, 0, 1, 2], shape, p=[0.02, 0.13, 0.7, 0.13, 0.02]),
        "fractions": rng.beta(2, 5, shape).round(3),
    }[kind]
    return pd.DataFrame(values, columns=[form.format(at) for at in range(columns)])


def table(*blocks):
    return pd.concat([CLINICAL, *blocks], axis=1)


def layers(frame, **settings):
    study = study_of(frame, frame, **settings)
    assert list(study.genes) == [name for name in frame if name in set(study.genes)]
    return [(layer.name, layer.kind, len(layer.places)) for layer in study.layers]


@pytest.mark.parametrize("clinical", [None, list(CLINICAL)])
@pytest.mark.parametrize("form", ["MUT_{}", "KRT{}_mutation", "KRT{}.mut", "KRT{}", "call{}"])
@pytest.mark.parametrize(("kind", "genes"), [("continuous", 500), ("continuous", 40), ("counts", 500)])
def test_mutations_beside_expression_are_a_layer_under_any_names(kind, genes, form, clinical):
    frame = table(block(kind, "ZNF{}", genes), block("presence", form, 120))
    assert layers(frame, clinical=clinical) == [("expression", kind, genes), ("mutations", "presence", 120)]


@pytest.mark.parametrize("forms", [("MUT_A{}", "CNA_A{}", "cg{:08}"), ("KRT{}", "TMEM{}", "SLC{}")])
def test_four_layers_are_told_apart_and_keep_their_own_precision(forms):
    others = map(block, ("presence", "levels", "fractions"), forms, (80, 50, 30))
    frame = table(block("counts", "ZNF{}", 600), *others)
    assert layers(frame) == [
        ("expression", "counts", 600),
        ("mutations", "presence", 80),
        ("copy number", "levels", 50),
        ("methylation", "fractions", 30),
    ]
    release = study_of(frame, frame).releases[0]
    assert_copy(release)
    np.testing.assert_allclose(release.real.genes[-30:].T, frame.iloc[:, -30:], rtol=1e-6)


def test_counts_are_told_from_continuous_values():
    frame = table(block("counts", "ZNF{}", 300), block("continuous", "TMEM{}", 60))
    assert layers(frame) == [("expression", "counts", 300), ("measurements", "continuous", 60)]


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("kind", ["sparse counts", "log counts", "tpm", "rsem"])
def test_one_matrix_stays_one_layer_however_sparse(kind, ordered):
    for seed in range(3):
        genes = block(kind, "ZNF{}", 1500, seed)
        frame = table(genes[genes.mean().sort_values().index] if ordered else genes)
        assert [(name, size) for name, _, size in layers(frame, clinical=list(CLINICAL))] == [
            ("expression", 1500)
        ]


@pytest.mark.parametrize("words", [(False, True), ("WT", "MUT")])
def test_calls_written_as_words_are_a_layer(words):
    calls, genes = block("presence", "KRT{}", 30), block("continuous", "ZNF{}", 200)
    study = study_of(
        table(genes, pd.DataFrame(np.take(words, calls), columns=calls.columns)), table(genes, calls)
    )
    assert [(layer.kind, len(layer.places)) for layer in study.layers] == [
        ("continuous", 200),
        ("presence", 30),
    ]
    assert_copy(study.releases[0])


def test_a_few_mutations_stay_clinical():
    frame = table(block("presence", "KRT{}_mut", 3), block("continuous", "ZNF{}", 200))
    assert layers(frame) == [("expression", "continuous", 200)]


def test_each_matrix_file_is_a_layer():
    parts = {"rna.tsv": block("continuous", "ZNF{}", 50), "panel.csv": block("continuous", "IL{}", 20)}
    frame = table(*parts.values())
    set_origin(
        frame,
        Origin(
            clinical=tuple(CLINICAL),
            blocks=tuple(ColumnBlock(file, tuple(part)) for file, part in parts.items()),
        ),
    )
    assert layers(frame) == [("expression", "continuous", 50), ("panel", "continuous", 20)]


def test_the_setting_overrules_the_suggestion():
    frame = table(block("continuous", "ZNF{}", 200), block("presence", "flag_{}", 4))
    chosen = {"panel": ("ZNF1?",), "calls": ("FLAG_*", "ZNF10")}
    assert layers(frame, layers=chosen, roles={"flag_3": "ignore"}) == [
        ("expression", "continuous", 190),
        ("calls", "continuous", 4),
        ("panel", "continuous", 9),
    ]


@pytest.mark.parametrize(("pattern", "cause"), [("MUT_*", "matches none"), ("se?", "only columns that")])
def test_a_pattern_that_gives_its_layer_nothing_is_an_error(pattern, cause):
    with pytest.raises(InputError, match=f"“mutations”.*{cause}"):
        layers(fresh(), layers={"mutations": (pattern,)})


def test_a_small_layer_on_another_scale_is_named():
    frame = table(block("continuous", "ZNF{}", 600), block("fractions", "cg{:08}", 30))
    release = frame.copy()
    release.iloc[:, -30:] *= 100
    assert warned(study_of(frame, release), "“methylation”", "another scale")
