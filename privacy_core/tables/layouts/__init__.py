"""A file a layout: how tools and people arrange a table, whatever the format that holds it."""

from dataclasses import replace
from itertools import takewhile

from privacy_core.errors import InputError
from privacy_core.tables.cells.notation import guess_notation
from privacy_core.tables.grid import Grid
from privacy_core.tables.layouts.counts import headless_counts, one_sample
from privacy_core.tables.layouts.gct import gct
from privacy_core.tables.layouts.geo import geo
from privacy_core.tables.layouts.lists import from_mutation_list
from privacy_core.tables.layouts.long import from_long_table
from privacy_core.tables.layouts.matrix import guess_orientation, with_samples
from privacy_core.tables.layouts.measures import one_measure
from privacy_core.tables.layouts.plain import plain
from privacy_core.tables.missing import markers_for
from privacy_core.tables.options import ReadOptions
from privacy_core.tables.origin import rows_parts
from privacy_core.tables.rows import BLANK, Records, cells_of, grid_of_rows, head_rows


def find_table(name: str, records: Records, options: ReadOptions) -> Grid:
    """The table among a text's or a sheet's rows."""
    first = next(records.filled(), (0, ""))[1].strip(BLANK)
    if not first:
        raise InputError(f"{name} is empty. Export the table again.")
    layout = (
        gct(name, records, first)
        or geo(name, records, first)
        or (options.header_row is None and headless_counts(name, records))
        or plain(name, records, options)
    )
    head = [cells for _, cells in head_rows(name, layout.rows())]
    if not head:
        raise InputError(f"{name} has a header but no rows under it. Export the table again.")
    notation, doubts = records.notation, list[str]()
    if notation is None:
        notation, doubts = guess_notation(name, head, records.understood["separator"], options.decimal)
    notation = replace(notation, markers=markers_for(options, layout.markers))
    layout.warnings[:] = [*records.warnings, *layout.warnings, *doubts]

    top = list(takewhile(lambda record: record[0] <= layout.header_row, records.filled()))
    parts = rows_parts("the rows above the table", [cells_of(row) for _, row in top[:-1]])
    most_rows = records.most_rows - sum(bool(row.lstrip(BLANK + ",;")) for _, row in top) + layout.added_rows
    understood = {"header_row": layout.header_row or None, "decimal": notation.decimal}
    return replace(
        grid_of_rows(name, layout.header, layout.rows, most_rows, notation),
        understood=records.understood | understood | ({"format": layout.format} if layout.format else {}),
        warnings=layout.warnings,
        parts=[*records.parts, *parts],
        notes=layout.notes,
        orientation="genes_in_rows" if layout.gene_annotations else None,
        gene_annotations=layout.gene_annotations,
        clinical_count=layout.clinical_count,
    )


def arrange(name: str, folder: str, grid: Grid, options: ReadOptions) -> Grid:
    """The grid with its orientation settled: a list made wide, or a matrix with its samples told apart."""
    stated = options.orientation
    if stated != "patients_in_rows" and grid.orientation is None:
        if listed := from_mutation_list(name, grid) or from_long_table(name, grid):
            return listed
        if matrix := one_sample(name, folder, grid) or one_measure(name, grid, is_matrix=bool(stated)):
            return matrix
    orientation = stated or grid.orientation
    if orientation is None:
        orientation, unsure = guess_orientation(grid)
        if unsure:
            grid.warnings.append(
                f"{name} does not say which way round it is, and was read with "
                f"{orientation.replace('_', ' ')}. Set the orientation if that is wrong."
            )
    if orientation != grid.orientation:
        grid = replace(grid, orientation=orientation, clinical_count=None)
    if orientation == "patients_in_rows":
        return grid
    return one_measure(name, grid, is_matrix=True) or with_samples(name, grid)
