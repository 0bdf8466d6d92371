"""Parquet and Feather."""

import json
from collections.abc import Iterable
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from privacy_core.errors import InputError, name_list
from privacy_core.tables import limits
from privacy_core.tables.cells.notation import LARGEST_EXACT, as_text
from privacy_core.tables.formats.typed import from_pandas, keep_unused_categories, typed_grid
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.unpack import Unpacked
from privacy_core.values import Array

_COLUMNS_AT_ONCE = 1_000
_SCHEMA_KEYS = (b"pandas", b"ARROW:schema")
_PACKED_FRAME_STARTS = (0xFD2FB528, 0x184D2204)  # Zstandard and LZ4


def read_arrow(file: Unpacked, reader: Reader) -> Grid:
    columns: list[Array] = []
    worded: list[pd.Series] = []
    with file.open() as stream:
        schema, stored = (_parquet if file.format == "Parquet" else _feather)(file, stream)
        for column in stored:
            if pa.types.is_floating(column.type) or _are_small_integers(column):
                columns.append(column.to_numpy())
            else:
                worded.append(column.to_pandas(integer_object_nulls=True))
                columns.append(from_pandas(worded[-1]))
    keep_unused_categories(reader, worded)
    # What the writer added to the description of the columns, such as pandas' `attrs`.
    of_pandas = schema.pandas_metadata or {}
    added = [as_text(text) for key, text in (schema.metadata or {}).items() if key not in _SCHEMA_KEYS]
    if attributes := of_pandas.get("attributes"):
        added.append(json.dumps(attributes, ensure_ascii=False))
    reader.keep_words("the file's metadata", added)

    # pandas stores its index last or, if that counts up evenly, as a description alone.
    names, index = schema.names, of_pandas.get("index_columns", [])
    order = sorted(range(len(names)), key=lambda place: names[place] not in index)
    names, columns = [names[place] for place in order], [columns[place] for place in order]
    for each in index:
        if isinstance(each, dict) and columns and each["name"] not in (None, *names):
            numbers = range(each["start"], each["stop"], each["step"])
            if len(numbers) == len(columns[0]):  # rows may have been cut since
                names, columns = [each["name"], *names], [np.array(numbers), *columns]
    return typed_grid(file, reader, names, columns)


def _are_small_integers(column: pa.ChunkedArray) -> bool:
    return pa.types.is_integer(column.type) and not (column.to_numpy() >= LARGEST_EXACT).any()


def _check_table(file: Unpacked, schema: pa.Schema, rows: int) -> None:
    limits.check_typed_table(file.name, rows, len(schema))
    if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
        raise InputError(f"{file.name} has lists or records in {name_list(nested)}. Give each a column.")
    kinds = schema.types
    wide = sum(kind.byte_width for kind in kinds if pa.types.is_fixed_size_binary(kind))
    limits.check_unpacked(file.name, rows * wide, file.stored_bytes)
    numeric = sum(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in kinds)
    limits.check_text_cells(file.name, rows * (len(kinds) - numeric))


def _parquet(file: Unpacked, stream: IO[bytes]) -> tuple[pa.Schema, Iterable[pa.ChunkedArray]]:
    import pyarrow.parquet as pq

    opened = pq.ParquetFile(stream)
    meta, schema = opened.metadata, opened.schema_arrow
    groups = [meta.row_group(group) for group in range(meta.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    _check_table(file, schema, rows)
    unpacked = sum(group.total_byte_size for group in groups)
    limits.check_bytes(file.name, unpacked, unpacked=True)
    places = range(meta.num_columns)
    strings = [place for place in places if meta.schema.column(place).physical_type == "BYTE_ARRAY"]
    chunks = {place: [group.column(place) for group in groups] for place in strings}
    text_bytes = sum(chunk.total_uncompressed_size for own in chunks.values() for chunk in own)
    limits.check_unpacked(file.name, text_bytes, file.stored_bytes)
    # Repeated strings stay coded until their full size is known. Arrow cannot do that for delta encodings.
    deltas = [p for p in strings if any("DELTA" in kind for chunk in chunks[p] for kind in chunk.encodings)]
    size = 0
    for place in deltas:  # these are measured a few rows at a time
        for batch in opened.iter_batches(batch_size=64, columns=[schema.names[place]], use_threads=False):
            limits.check_unpacked(file.name, size := size + batch.nbytes, file.stored_bytes)
    coded = [schema.names[place] for place in strings if place not in deltas]
    reader = pq.ParquetFile(stream, metadata=meta, read_dictionary=coded).reader
    # Arrow's buffers for 40,000 open columns would take many times the table's own memory.
    slices = (places[start : start + _COLUMNS_AT_ONCE] for start in places[::_COLUMNS_AT_ONCE])
    columns = (column for some in slices for column in reader.read_all(some, use_threads=False).columns)
    return schema.with_metadata(meta.metadata or {}), columns


def _feather(file: Unpacked, stream: IO[bytes]) -> tuple[pa.Schema, Iterable[pa.ChunkedArray]]:
    import pyarrow.dataset as ds

    content = pa.py_buffer(stream.read())
    unpacked = _unpacked_size(content)
    limits.check_bytes(file.name, unpacked, unpacked=True)
    reader = pa.ipc.open_file(content)
    rows = ds.IpcFileFormat().make_fragment(content).count_rows()
    _check_table(file, reader.schema, rows)
    beyond_numbers = unpacked - limits.NUMBER_BYTES * rows * len(reader.schema)
    limits.check_unpacked(file.name, beyond_numbers, file.stored_bytes)
    table = reader.read_all()
    # Arrow trusts a Feather file's offsets, and damaged ones would crash the process.
    table.validate(full=True)
    return table.schema, table.columns


def _unpacked_size(content: pa.Buffer) -> int:
    """Arrow does not tell it. Each packed buffer starts at a multiple of 8 bytes, with its size and a frame."""
    words = np.frombuffer(content, "<u8", content.size // 8)
    starts = np.frombuffer(content, "<u4", 2 * len(words))[2::2]
    sizes = words[:-1][np.isin(starts, _PACKED_FRAME_STARTS)]
    return int(sizes[sizes < 2**40].sum())
