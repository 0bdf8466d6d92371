"""A simulated population of breast cancer patients. No real person's data went into it."""

from itertools import chain, count, islice

import numpy as np
import pandas as pd

from privacy_core.values import Array

IDENTIFIER = "patient_id"
CLINICAL = (
    *("age", "sex", "ethnicity", "diagnosis_date", "bmi", "smoking", "subtype", "stage", "grade"),
    *("tumour_size_mm", "brca_mutation", "treatment", "relapse", "survival_months"),
)

_FACTORS = 20
# The genes' own parameters belong to the population, so that every draw is from the same one.
_POPULATION_SEED = 2024
_SHARE_MISSING = {"ethnicity": 0.06, "bmi": 0.1, "smoking": 0.12, "grade": 0.04, "brca_mutation": 0.2}
_FIRST_DIAGNOSIS = np.datetime64("2012-01-01")
SUBTYPES = {"Luminal A": 0.42, "Luminal B": 0.25, "HER2-enriched": 0.14, "Basal-like": 0.19}
# By subtype: the oestrogen, HER2, proliferation and basal programmes.
_PROFILES = np.array(
    [[0.8, -0.4, -0.8, -0.4], [0.6, -0.1, 0.5, -0.5], [-0.8, 2.0, 0.5, -0.1], [-1.6, -0.5, 1.0, 1.7]]
)
# Genes that move together in breast tumours, in the order of the population's first factors.
PROGRAMMES = {
    "oestrogen": "ESR1 PGR GATA3 FOXA1 XBP1 TFF1 TFF3 BCL2 SCUBE2 MAPT NAT1 SLC39A6 AGR2 CA12 GREB1 MLPH",
    "her2": "ERBB2 GRB7 STARD3 PGAP3 MIEN1 TCAP PNMT ORMDL3",
    "proliferation": "MKI67 AURKA BIRC5 CCNB1 CCNE1 MYBL2 TOP2A UBE2C CDC20 CENPF RRM2 TYMS MELK PTTG1",
    "basal": "KRT5 KRT14 KRT17 FOXC1 EGFR SFRP1 MIA CDH3 SOX10 MYC",
    "immune": "CD3D CD3E CD8A GZMB PRF1 CXCL9 CXCL10 CD274 PDCD1 CTLA4 HLA-A HLA-B HLA-DRA STAT1 IFNG PTPRC",
    "stroma": "COL1A1 COL1A2 COL3A1 COL5A2 FN1 FAP POSTN MMP2 MMP11 SPARC VIM ACTA2 DCN LUM",
}
_OTHERS = (
    "TP53 PIK3CA PTEN AKT1 BRCA1 BRCA2 CDH1 RB1 MAP3K1 KRAS NF1 ATM CHEK2 PALB2 CCND1 MDM2 VEGFA GAPDH ACTB"
)
_FAMILIES = {"ADAMTS": 10, "ARHGAP": 12, "CASP": 10, "CDK": 10, "DUSP": 16, "FGF": 14, "HDAC": 11, "IRF": 9}
_FAMILIES |= {"ITGA": 11, "KLF": 17, "MAPK": 15, "NDUFB": 11, "PSMD": 14, "SMAD": 7, "TRIM": 60, "USP": 54}
_FAMILIES |= {"ZNF": 150}


def gene_names(genes: int) -> list[str]:
    """Real symbols or like them, the programmes' first. A longer list continues a shorter one."""
    names = chain(
        " ".join([*PROGRAMMES.values(), _OTHERS]).split(),
        (f"{stem}{number}" for stem, size in _FAMILIES.items() for number in range(1, size + 1)),
        (f"LINC{number:05}" for number in count(1)),
    )
    return list(islice(names, genes))


def simulate_patients(size: int, genes: int, rng: np.random.Generator) -> pd.DataFrame:
    """An identifier, the CLINICAL columns and log2 expression, for independent patients of one population."""
    subtype = rng.choice(len(SUBTYPES), size, p=list(SUBTYPES.values()))
    factors = rng.standard_normal((size, _FACTORS))
    factors[:, : _PROFILES.shape[1]] = _PROFILES[subtype] + 0.5 * factors[:, : _PROFILES.shape[1]]
    clinical = _clinical(subtype, factors, rng)
    for name, share in _SHARE_MISSING.items():
        clinical[name] = clinical[name].mask(rng.random(size) < share)
    # Drawn from so many that separate draws share none.
    clinical.insert(0, IDENTIFIER, [f"SIM-{number:010X}" for number in rng.integers(16**10, size=size)])
    expression = pd.DataFrame(_expression(factors, genes, rng), columns=gene_names(genes))
    return pd.concat([clinical, expression], axis=1)


def _clinical(subtype: Array, factors: Array, rng: np.random.Generator) -> pd.DataFrame:
    size = len(subtype)
    oestrogen, her2, proliferation, basal, immune, stroma, ageing = factors[:, :7].T

    def noise(spread: float) -> Array:
        return spread * rng.standard_normal(size)

    def pick(shares: dict[str, float]) -> Array:
        return rng.choice(list(shares), size, p=list(shares.values()))

    tumour_size = np.exp(3.1 + 0.15 * proliferation + 0.15 * stroma + noise(0.4))
    stage = np.digitize(np.log(tumour_size) + noise(0.3), [2.8, 3.5, 4.0])
    months_to_relapse = rng.exponential(np.exp(5.6 - 0.5 * stage - 0.5 * proliferation + 0.3 * immune))
    day = rng.integers(8 * 365, size=size)
    months_followed = (12 * 365 - day) / 30.4
    treatment = np.select(
        [rng.random(size) < 0.08, her2 > 1, oestrogen - 0.5 * proliferation + noise(0.4) > 0.2],
        ["Surgery only", "Anti-HER2", "Endocrine"],
        "Chemotherapy",
    )
    columns = {
        "age": np.clip(59 + 6 * ageing - 3 * basal + noise(9), 26, 92).round(),
        "sex": pick({"Female": 0.95, "Male": 0.05}),
        "ethnicity": pick({"White": 0.68, "Black": 0.13, "Asian": 0.12, "Other": 0.07}),
        "diagnosis_date": (_FIRST_DIAGNOSIS + day).astype(str),
        "bmi": np.exp(3.27 + noise(0.17)).round(1),
        "smoking": pick({"Never": 0.56, "Former": 0.29, "Current": 0.15}),
        "subtype": np.array(list(SUBTYPES))[subtype],
        "stage": np.array(["I", "II", "III", "IV"])[stage],
        "grade": np.array(["G1", "G2", "G3"])[np.digitize(proliferation + noise(0.5), [-0.8, 0.5])],
        "tumour_size_mm": tumour_size.round(),
        "brca_mutation": np.where(basal + noise(1.2) > 2.1, "Carrier", "Not found"),
        "treatment": treatment,
        "relapse": np.where(months_to_relapse < months_followed, "Yes", "No"),
        "survival_months": np.minimum(months_to_relapse + rng.gamma(2, 14, size), months_followed).round(1),
    }
    return pd.DataFrame(columns)


def _expression(factors: Array, genes: int, rng: np.random.Generator) -> Array:
    # A row a gene, so that a gene's parameters do not depend on how many genes there are.
    draws = np.random.default_rng(_POPULATION_SEED).standard_normal((genes, _FACTORS + 2))
    level, spread, loadings = 8 + 1.5 * draws[:, 0], 0.6 * np.exp(0.25 * draws[:, 1]), 0.14 * draws[:, 2:]
    sizes = [len(names.split()) for names in PROGRAMMES.values()]
    programme = np.repeat(np.arange(len(sizes)), sizes)[:genes]
    loadings[np.arange(len(programme)), programme] += 1.1
    values = level + factors @ loadings.T + spread * rng.standard_normal((len(factors), genes))
    return np.maximum(values, 0).round(3)
