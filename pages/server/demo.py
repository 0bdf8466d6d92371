"""The demo as files, read like any upload so that the downloaded ones give the same results."""

import io
import threading
import zipfile
from dataclasses import dataclass
from functools import cache

import pandas as pd

from pages.server.datasets import Dataset, Datasets, Purpose, read_upload
from privacy_core.demo import protected
from privacy_core.demo.tables import demo_tables
from privacy_core.protect import Protected
from privacy_core.protect.certificate import CERTIFICATE_ENDING
from privacy_core.tables import RawFile

_making = threading.Lock()


@dataclass(frozen=True, eq=False)
class Demo:
    datasets: Datasets
    descriptions: dict[str, str]  # by generator
    release: Protected


def demo() -> Demo:
    """Shared by all visitors, since none of it is real."""
    with _making:  # made twice at once, its protected file and certificate could be of different draws
        return _made()


@cache
def _made() -> Demo:
    tables = demo_tables()
    release = protected.protected_release(tables.real)
    datasets = (
        _dataset("cohort", "Simulated cohort", tables.real),
        _dataset("holdout", "Simulated holdout", tables.holdout),
        *(_dataset("release", name, frame) for name, frame in tables.releases.items()),
        _dataset("release", protected.PROTECTED, release.csv),
    )
    return Demo(datasets, tables.descriptions | {protected.PROTECTED: protected.DESCRIPTION}, release)


def _dataset(purpose: Purpose, name: str, table: pd.DataFrame | bytes) -> Dataset:
    content = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
    upload = read_upload(RawFile(f"{name.lower().replace(' ', '_')}.csv", content), {})
    return Dataset(purpose, name if purpose == "release" else "", simulated=True).holding(upload)


def demo_archive() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for dataset in demo().datasets:
            source = dataset.uploads[0].source
            assert isinstance(source.content, bytes)
            name = ("releases/" if dataset.purpose == "release" else "") + source.name
            archive.writestr(name, source.content)
            if dataset.generator == protected.PROTECTED:
                archive.writestr(name + CERTIFICATE_ENDING, demo().release.certificate.to_json())
    return buffer.getvalue()
