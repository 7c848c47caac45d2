"""Numba, set up once for every kernel.

Numba's disk cache notices edits to a kernel's own file only. After editing a callee in another file, delete the
callers' `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Without `_nrt`, every array handed to a function has its references counted, atomically, by all threads.
_UNCOUNTED = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compiles on first use, caches on disk, and runs without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline_kernel(function: Function) -> Function:
    """A small helper that is merged into the kernels that call it."""
    return cast(Function, numba.njit(nogil=True, error_model="numpy", inline="always")(function))


def entry_kernel(function: Function) -> Function:
    """A kernel that Python calls. It cannot allocate."""
    return cast(Function, numba.njit(cache=True, **_UNCOUNTED)(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that only other kernels call, and that is cached with them. Calling it from Python would crash."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_UNCOUNTED)(function))


def merged_kernel(function: Function) -> Function:
    """An inner kernel that is merged into its callers."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_UNCOUNTED)(function))


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_in_all_levels, data_cache = word(0), word(3), word(1)
        builder.call(hint, [address, for_reading, keep_in_all_levels, data_cache])
        return context.get_dummy_value()

    return types.void(array, index), generate


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""Inside a kernel, `prefetch(flat_array, index)` starts loading that element into the CPU's cache."""
