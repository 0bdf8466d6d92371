"""AnnData's h5ad. The table is X beside obs; everything else in the file is another part."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from privacy_core.tables import limits
from privacy_core.tables.cells import as_text
from privacy_core.tables.formats.typed import from_pandas, import_extra, keep_unused_categories, typed_grid
from privacy_core.tables.grid import Grid, Reader
from privacy_core.tables.origin import FilePart, words_frame
from privacy_core.tables.unpack import Unpacked
from privacy_core.values import Array

_TABLE = ("X", "obs", "var")
# The table of genes that names the columns of a matrix under each key.
_GENES_OF = {"layers": "var", "raw": "raw/var"}


def read_h5ad(file: Unpacked, reader: Reader) -> Grid:
    import_extra(file.name, "anndata.io", "h5ad")
    import h5py

    with file.open() as stream, h5py.File(stream) as root:
        if not all(key in root for key in _TABLE):
            raise reader.error("is HDF5 but not an h5ad file with X, obs and var. Save it as CSV.")
        # The walk stops at the first true answer.
        has_links = root.visititems_links(lambda _, link: not isinstance(link, h5py.HardLink) or None)
        if has_links or any(array.external or array.is_virtual for array in _datasets(root)):
            raise reader.error("points to other files, which are never opened. Save it as one file.")
        limits.check_shape(file.name, *_shape(root["X"]))
        matrix, patients, genes = (_element(file, root[key]) for key in _TABLE)
        paths = [path for key in root if key not in ("X", "obs") for path in _part_paths(root[key])]
    label = patients.index.name if patients.index.name not in patients.columns else None
    clinical = [column for _, column in patients.items()]
    names = [label or "", *patients.columns, *genes.index]
    columns = [*map(from_pandas, [patients.index, *clinical]), *matrix.T]
    reader.parts += (FilePart(_where(path), partial(_part, file, path)) for path in paths)
    keep_unused_categories(reader, clinical)
    grid = typed_grid(file, reader, names, columns)
    return replace(grid, orientation="patients_in_rows", clinical_count=len(clinical))


def _datasets(node: Any) -> list[Any]:
    if not hasattr(node, "visititems"):
        return [node]
    found: list[Any] = []
    node.visititems(lambda _, item: found.append(item))
    return [item for item in found if hasattr(item, "dtype")]


def _shape(node: Any) -> tuple[int, ...]:
    """A sparse matrix is a group, and states its shape."""
    return tuple(map(int, node.attrs.get("shape", getattr(node, "shape", None) or ())))


def _element(file: Unpacked, node: Any) -> Any:
    """What anndata makes of a node, with matrices dense."""
    from anndata.io import read_elem

    sizes = [(array.dtype.kind, (array.size or 0) * array.dtype.itemsize) for array in _datasets(node)]
    limits.check_bytes(file.name, stored := sum(size for _, size in sizes), unpacked=True)
    text_bytes = sum(size for kind, size in sizes if kind not in "fiub")
    limits.check_unpacked(file.name, text_bytes, file.stored_bytes)
    is_sparse = "shape" in node.attrs
    cells = math.prod(_shape(node))
    limits.check_table_memory(file.name, cells, stored + is_sparse * limits.NUMBER_BYTES * cells)
    element = read_elem(node)
    return element.toarray() if is_sparse else element


def _is_folder(node: Any) -> bool:
    return hasattr(node, "keys") and node.attrs.get("encoding-type", "dict") in ("dict", "raw")


def _part_paths(node: Any, depth: int = 0) -> Iterator[str]:
    """Each matrix and table below a node, and each folder that holds lists or single values."""
    is_leaf = not _is_folder(node) or depth > 20
    if is_leaf or any(map(_is_list, node.values())):
        yield node.name.lstrip("/")
    for child in () if is_leaf else node.values():
        if not _is_list(child):
            yield from _part_paths(child, depth + 1)


def _is_list(node: Any) -> bool:
    return hasattr(node, "dtype") and node.ndim < 2 and not node.dtype.names


def _where(path: str) -> str:
    key, _, rest = path.partition("/")
    if path == "raw/X":
        return "the matrix “raw”"
    return f"the layer “{rest}”" if key == "layers" else f"the element “{path}”"


def _part(file: Unpacked, path: str) -> pd.DataFrame:
    import h5py

    with file.open() as stream, h5py.File(stream) as root:
        node = root[path]
        if _is_folder(node):
            return _lists({key: _element(file, child) for key, child in node.items() if _is_list(child)})
        element = _element(file, node)
        genes = _GENES_OF.get(path.partition("/")[0])
        if isinstance(element, np.ndarray) and element.ndim == 2 and genes and genes in root:
            names = _element(file, root[genes]).index
            return pd.DataFrame(element, columns=names if len(names) == element.shape[1] else None)
    if isinstance(element, pd.DataFrame):
        # The index of `var` names the table's own columns.
        return element if path in _GENES_OF.values() else element.reset_index(allow_duplicates=True)
    if element is None:
        return pd.DataFrame()
    cells = np.atleast_1d(element)
    return pd.DataFrame(cells.reshape(len(cells), -1) if cells.ndim > 2 else cells)


def _lists(values: dict[str, Any]) -> pd.DataFrame:
    """Lists side by side, as the columns of a table may have been stored, and the words of single texts."""
    lists: dict[str, Array | pd.Series] = {key: value for key, value in values.items() if np.ndim(value) == 1}
    single = [as_text(value) for value in values.values() if isinstance(value, str | bytes)]
    lists[""] = words_frame([*values, *single])["words"]
    return pd.DataFrame({key: pd.Series(value) for key, value in lists.items()})
