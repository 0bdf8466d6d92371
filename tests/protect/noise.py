"""The product takes no seed. A test that reads a release's figures or its verdict needs one, or fails by chance."""

from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from privacy_core.protect import fingerprint
from privacy_core.protect.curator import Curator


@contextmanager
def seeded_noise(seed=0):
    """Seeds the noise, the drawn rows and the ledger's salts. test_noise.py shows that OpenDP's noise is like this."""
    new_generator, start = np.random.default_rng, Curator.__init__
    random = new_generator(seed)

    def keep_records(curator, records, *budget):
        start(curator, records, *budget)
        curator.records = records

    def ask(curator, query):
        exact, noise = query.compute(curator.records), curator.noise_for(query.sensitivity)
        del curator._left[0]
        return exact + np.rint(random.normal(0, noise, len(exact))), noise

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Curator, "__init__", keep_records)
        patch.setattr(Curator, "ask", ask)
        patch.setattr(
            np.random, "default_rng", lambda seed=None: random if seed is None else new_generator(seed)
        )
        patch.setattr(
            fingerprint, "secrets", SimpleNamespace(token_hex=lambda size: random.bytes(size).hex())
        )
        yield
