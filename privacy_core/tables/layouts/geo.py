"""GEO's series matrix."""

from collections.abc import Iterator, Sequence
from itertools import chain

from privacy_core.errors import InputError
from privacy_core.tables.rows import CELL, Layout, Record, Records, cells_of


def geo(name: str, records: Records, first_line: str) -> Layout | None:
    if not first_line.startswith(("!Series_", "!Sample_", "!series_matrix")):
        return None
    cut_short = f"{name} is a GEO series matrix that is cut short. Download it again."
    remaining = records.filled()
    described = []
    for _, row in remaining:
        if row.startswith("!series_matrix_table_begin"):
            break
        if row.startswith("!Sample_"):
            described.append(cells_of(row))
    number, header_text = next(remaining, (0, ""))
    if not number:
        raise InputError(cut_short)
    header = cells_of(header_text)
    clinical = [(number, CELL.join(row)) for row in _characteristics(described, header[1:])]
    warnings = []
    if next(remaining, (0, ""))[1].startswith("!series_matrix_table_end"):
        warnings.append(f"{name} holds no expression values. Add the series' file of counts beside it.")

    def genes() -> Iterator[Record]:
        for record in records.filled():
            if record[1].startswith("!series_matrix_table_end"):
                return
            if record[0] > number:
                yield record
        raise InputError(cut_short)

    def rows() -> Iterator[Record]:
        return chain(clinical, genes())

    return Layout(
        number, header, rows, "GEO series matrix", 1, len(clinical), len(clinical), warnings=warnings
    )


def _characteristics(described: list[list[str]], samples: Sequence[str]) -> list[list[str]]:
    """One row for each key. Position means nothing: a sample that lacks a key has the later ones moved up."""
    accessions = next((row[1:] for row in described if row[0] == "!Sample_geo_accession"), samples)
    found: dict[str, dict[str, str]] = {}
    for label, *cells in described:
        if label == "!Sample_title":
            found["sample_name"] = dict(zip(accessions, cells, strict=False))
        elif label.startswith("!Sample_characteristics"):
            channel = "" if label.endswith("ch1") else f" ({label[-3:]})"
            for sample, cell in zip(accessions, cells, strict=False):
                if cell:
                    key, value = cell.split(":", 1) if ":" in cell else ("characteristics", cell)
                    values = found.setdefault(key.strip() + channel, {})
                    values[sample] = "; ".join(filter(None, [values.get(sample), value.strip()]))
    return [[key, *(values.get(sample, "") for sample in samples)] for key, values in found.items()]
