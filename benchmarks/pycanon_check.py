"""Checks k, l and t against pycanon, which needs an environment of its own because it pins another NumPy.

python -m venv pycanon-env && pycanon-env/bin/pip install pycanon==1.3.6
python benchmarks/pycanon_check.py pycanon-env/bin/python
"""

import argparse
import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd

from privacy_core.privacy_models.anonymity import measure_anonymity
from privacy_core.settings import Settings
from privacy_core.study.build import build_study

SECRETS = ("diagnosis", "dose")
PYCANON = """
import json, sys
import pandas as pd
from pycanon import anonymity

measures = anonymity.l_diversity, anonymity.entropy_l_diversity, anonymity.t_closeness
for line in sys.stdin:
    columns, keys, secrets = json.loads(line)
    table = pd.DataFrame(columns)
    found = [measure(table, keys, [secret]) for secret in secrets for measure in measures]
    print(json.dumps([float(value) for value in (anonymity.k_anonymity(table, keys), *found)]))
"""


def draw(seed: int) -> tuple[pd.DataFrame, list[str]]:
    """A table without gaps, on which the two tools' definitions are the same."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(30, 400))
    age = random.integers(20, 80, rows)
    table = pd.DataFrame(
        {
            "age": age,
            "sex": random.choice(["F", "M"], rows),
            "town": random.choice(["Ayr", "Bath", "Cork"], rows, p=[0.6, 0.3, 0.1]),
            "diagnosis": random.choice(list("ABCDEF")[: random.integers(2, 7)], rows),
            "dose": random.poisson(age / 10) + 0.5,
        }
    )
    return table, random.permutation(["age", "sex", "town"])[: random.integers(1, 4)].tolist()


def ours(table: pd.DataFrame, keys: list[str]) -> list[float]:
    settings = Settings(kinds={"age": "number", "dose": "number"})
    study = build_study(table, [("copy", "copy", table)], clinical=list(table), settings=settings)
    found = measure_anonymity(study, keys, SECRETS, {"age": 20}, "internal")
    assert found
    diversities = (found.sensitive[secret] for secret in SECRETS)
    return [found.k, *(value for each in diversities for value in (each.l_distinct, each.l_entropy, each.t))]


def same(measure: str, our: float, their: float) -> bool:
    if measure == "l_entropy":  # pycanon rounds it down, so that 2.9999999999999996 becomes 2
        return their in (math.floor(our), math.floor(our - 1e-9))
    return math.isclose(our, their, abs_tol=1e-9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has pycanon")
    parser.add_argument("--tables", type=int, default=200)
    arguments = parser.parse_args()
    cases = [draw(seed) for seed in range(arguments.tables)]
    lines = [
        json.dumps([table.assign(age=table.age // 20).to_dict("list"), keys, SECRETS])
        for table, keys in cases
    ]
    answers = subprocess.check_output([arguments.python, "-c", PYCANON], input="\n".join(lines), text=True)
    theirs = np.array([json.loads(line) for line in answers.splitlines()])
    mine = np.array([ours(*case) for case in cases])
    measures = [
        ("k", ""),
        *((name, secret) for secret in SECRETS for name in ("l_distinct", "l_entropy", "t")),
    ]
    failed = False
    for (name, secret), our, their in zip(measures, mine.T, theirs.T, strict=True):
        equal = sum(same(name, *pair) for pair in zip(our, their, strict=True))
        failed |= equal < len(cases)
        print(f"{name:11}{secret:10}{equal} of {len(cases)} equal, from {our.min():.3g} to {our.max():.3g}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
