"""Makes a differentially private release of the columns that a public domain names.

The package can be called as its function `protect`. Python binds `privacy_core.protect` to a subpackage once that
is imported, so a plain function of the same name would work or not by the order of imports.
"""

import sys
from types import ModuleType
from typing import Any

from privacy_core.protect.certificate import Certificate, Ledger
from privacy_core.protect.release import Protected, check, protect

__all__ = ["Certificate", "Ledger", "Protected", "check", "protect"]
__wrapped__ = protect  # for `inspect.signature`


class _CallablePackage(ModuleType):
    def __call__(self, *arguments: Any, **named: Any) -> Protected:
        return protect(*arguments, **named)


sys.modules[__name__].__class__ = _CallablePackage
