"""Load compiled functions from disk without starting Numba's compiler."""

import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import getfile
from pathlib import Path
from typing import Any

import numba
import numba.cpython.hashing  # defines symbols that compiled sets and dicts link to
import numba.np.linalg
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Most cached functions refer to a module that imports SciPy only to see whether it is installed.
# It is, since inkdex requires it, and code that calls BLAS imports it by itself.
numba.np.linalg.ensure_blas = lambda: None


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it needs for compiling."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba watches the function's own file. This adds those that it imports names from."""
        return *super()._index_key(signature, codegen), _imports_sum(self._py_func.__module__)


@cache
def _imports_sum(module: str) -> int:
    names = re.findall(r"^from (inkdex\.\S+) import", _source(module), re.MULTILINE)
    return zlib.crc32("".join(map(_source, names)).encode())


@cache
def _source(module: str) -> str:
    return Path(getfile(sys.modules[module])).read_text("utf-8")


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no folder for the cache is writable, so each process compiles
        dispatcher._cache = _Cache(function)
    return dispatcher
