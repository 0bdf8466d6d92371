import pytest

from privacy_core import InputError
from privacy_core.assessment.naming import generator_name
from privacy_core.assessment.storage import read_gene_sets


@pytest.mark.parametrize(
    ("file", "generator"),
    [
        ("ctgan_0.csv", "ctgan"),
        ("gaussian_copula_12.tsv.gz", "gaussian_copula"),
        ("tvae seed 3.xlsx", "tvae"),
        ("tvae (2).csv", "tvae"),
        ("cart_0 (2).csv", "cart"),
        ("cart_0(1).csv.gz", "cart"),
        ("cart_0.csv (1).gz", "cart"),
        ("noise_0.5 (2).csv", "noise_0.5"),
        ("noise_0.5.csv", "noise_0.5"),
        ("mst_eps_1.csv", "mst_eps_1"),
        ("7.csv", "7"),
    ],
)
def test_replicates_share_a_name_and_parameters_do_not(file, generator):
    assert generator_name(file) == generator


def test_gene_sets_from_gmt_and_from_a_pasted_panel():
    gmt = "\ufeffP53\thttp://example.org\tTP53\tMDM2\t\r\nRAS\t\tKRAS\r\n"
    assert read_gene_sets(gmt, "sets.gmt") == {"P53": ("TP53", "MDM2"), "RAS": ("KRAS",)}
    assert read_gene_sets('TP53, "EGFR";\nKRAS TP53', "Panel") == {"Panel": ("TP53", "EGFR", "KRAS")}
    with pytest.raises(InputError, match="no genes"):
        read_gene_sets(" \n", "Panel")
