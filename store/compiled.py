"""The one way in which inkdex compiles a loop.

Numba is imported when the first compiled function is called, so that a command which calls none
does not wait for it.
"""

import threading
from collections.abc import Callable
from functools import update_wrapper
from importlib import import_module
from typing import Any

_making = threading.RLock()


class _Deferred:
    """Stands for one of Numba's objects until that is needed."""

    def __init__(self, make: Callable[[], Any], names: dict[str, Any]) -> None:
        self._make, self._names, self._begun, self._made = make, names, None, None

    def made(self) -> Any:
        with _making:
            if self._begun is None:
                self._begun = self._make()
                # Numba looks up what a function calls among the names of the function's module.
                for name, value in list(self._names.items()):
                    if isinstance(value, _Deferred):
                        self._names[name] = value.made()
                self._made = self._begun
            return self._begun

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return (self._made or self.made())(*arguments, **options)

    @property
    def _numba_type_(self) -> Any:
        """For a compiled function that reaches this one through its module, or in a closure."""
        return self.made()._numba_type_


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's `njit`, cached on disk and without the GIL, so that threads use all cores."""

    def decorate(function: Callable[..., Any]) -> Any:
        def make() -> Any:
            from inkdex.store.compiled_cache import cached_njit

            return cached_njit(function, nogil=True, no_cfunc_wrapper=True, **options)

        return update_wrapper(_Deferred(make, function.__globals__), function)

    return decorate


def intrinsic(function: Callable[..., Any]) -> Any:
    """Numba's `intrinsic`."""
    return _Deferred(lambda: import_module("numba.extending").intrinsic(function), {})


def from_numba(module: str, name: str) -> Any:
    """One of Numba's own functions, for compiled code to call."""
    return _Deferred(lambda: getattr(import_module(f"numba.{module}"), name), {})
