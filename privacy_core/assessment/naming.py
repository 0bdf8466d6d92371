"""Names that come with files: a release's generator, and gene sets."""

import re

from privacy_core.errors import InputError

_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{1,7})?(\.gz|\.zip)?$", re.IGNORECASE)
# "ctgan_0", "ctgan seed 3"; not "noise_0.5" or "eps_1", whose numbers name another generator.
_REPLICATE = re.compile(r"[ _-]+(?:(?:seed|rep|replicate|run)[ _-]*)?\d+$", re.IGNORECASE)
# What a browser, or the dashboard, adds to the second file of one name.
_COPY = re.compile(r"[ _-]*\(\d+\)(?=\.|$)")
_PARAMETER = re.compile(r"(?:^|[ _-])(?:eps|epsilon|k|noise|sigma|epochs)[ _-]\d+$", re.IGNORECASE)


def split_ending(file_name: str) -> tuple[str, str]:
    """("noise_0.5", ".csv.gz") for noise_0.5.csv.gz."""
    stem = _EXTENSIONS.sub("", file_name, count=1)
    return stem, file_name[len(stem) :]


def without_copy_number(file_name: str) -> str:
    """real.csv for "real (2).csv"."""
    return _COPY.sub("", file_name)


def generator_name(file_name: str) -> str:
    """`ctgan_0.csv`, `ctgan_1.csv` and `ctgan_1 (2).csv` are all "ctgan"."""
    stem = split_ending(without_copy_number(file_name))[0]
    return (stem if _PARAMETER.search(stem) else _REPLICATE.sub("", stem)) or stem or file_name


def read_gene_sets(text: str, name: str) -> dict[str, tuple[str, ...]]:
    """A GMT file's sets (name, description and genes, with tabs between), or else one pasted panel called `name`."""
    lines = [
        [cell.strip() for cell in line.split("\t")]
        for line in text.lstrip("\ufeff").splitlines()
        if line.strip()
    ]
    if name.lower().endswith(".gmt") or (len(lines) > 1 and all(len(line) > 2 for line in lines)):
        listed = {line[0]: line[2:] for line in lines}
    else:
        listed = {name: re.split(r"[\s,;\"'\ufeff]+", text)}
    sets = {title: tuple(dict.fromkeys(filter(None, genes))) for title, genes in listed.items() if any(genes)}
    if not sets:
        raise InputError(
            f"{name} lists no genes. Paste gene names, or give a GMT file with tabs between its cells."
        )
    return sets
