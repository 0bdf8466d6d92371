import pytest

from privacy_core import Settings
from privacy_core.assessment.result import InputFile
from privacy_core.assessment.run import run_study
from privacy_core.errors import InputError
from privacy_core.study.build import build_study
from tests.study.cohorts import cohort, fresh

REAL = cohort(30, genes=0).assign(patient_id=[f"MRN{700_001 + 13 * row}" for row in range(30)])
QUICK = {"predicates": 10, "max_attempts": 100, "proportions": (1.0,), "widths": (2,)}


def test_no_name_of_a_file_generator_or_column_quotes_a_patient():
    generator, file = "without_700014", "without_700014.csv"
    settings = Settings(**QUICK)
    study = build_study(REAL, [(generator, file, fresh(30, genes=0).assign(MRN700027=1))], settings=settings)
    inputs = [InputFile(role="release", name=file, sha256="0", generator=generator)]
    run = run_study(study, settings, inputs=inputs)
    saved = run.assessment.model_dump_json()
    assert "700014" not in saved
    assert "700027" not in saved
    (assessed,) = run.assessment.generators
    assert (assessed.name, assessed.replicates) == (run.assessment.inputs[0].generator, ("release file 1",))
    assert len(run.exposed_patients(assessed.name)) == 30


def test_a_budget_cannot_be_declared_under_a_patients_name():
    with pytest.raises(InputError, match="another name"):
        build_study(
            REAL, [("MRN700014", "a.csv", REAL)], settings=Settings(budgets={"MRN700014": {"epsilon": 1}})
        )
