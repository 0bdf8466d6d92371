"""A file a layout: how tools and people arrange a table, whatever the format that holds it."""

from dataclasses import replace

from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.layouts.counts import headless_counts, one_sample
from privacy_core.tables.layouts.gct import gct
from privacy_core.tables.layouts.geo import geo
from privacy_core.tables.layouts.lists import from_mutation_list
from privacy_core.tables.layouts.long import from_long_table
from privacy_core.tables.layouts.matrix import guess_orientation, with_samples
from privacy_core.tables.layouts.measures import one_measure
from privacy_core.tables.layouts.plain import plain
from privacy_core.tables.rows import BLANK, Records


def find_table(reader: Reader, records: Records) -> Grid:
    """The table among a text's or a sheet's rows."""
    first = next(records.filled(), (0, ""))[1].strip(BLANK)
    if not first:
        raise reader.error("is empty. Export the table again.")
    own_layout = (
        gct(reader, records, first) or geo(reader, records, first) or headless_counts(reader, records)
    )
    return own_layout or plain(reader, records)


def arrange(reader: Reader, grid: Grid) -> Grid:
    """The grid with its orientation settled: a list made wide, or a matrix with its samples told apart."""
    stated = reader.options.orientation
    reader.understood["orientation"] = "genes_in_rows"
    if stated != "patients_in_rows" and grid.orientation is None:
        if listed := from_mutation_list(reader, grid) or from_long_table(reader, grid):
            return listed
        if matrix := one_sample(reader, grid) or one_measure(reader, grid, is_matrix=False):
            return matrix
    orientation = stated or grid.orientation
    if orientation is None:
        orientation, unsure = guess_orientation(grid)
        if unsure:
            reader.warn(
                f"does not say which way round it is, and was read with {orientation.replace('_', ' ')}. "
                "Set the orientation if that is wrong."
            )
    if orientation != grid.orientation:
        grid = replace(grid, clinical_count=None)
    reader.understood["orientation"] = orientation
    if orientation == "patients_in_rows":
        return grid
    return one_measure(reader, grid, is_matrix=True) or with_samples(reader, grid)
