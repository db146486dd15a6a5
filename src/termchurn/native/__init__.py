"""Calls kernels as machine code, which Numba compiles once and this package loads without Numba.

Importing Numba and waking its own cache takes longer than most queries may, in every rank of every run. So `compiler`
saves each module of a `kernels` package as an object file, and its kernels are called through ctypes. The price: a
kernel cannot allocate. It takes C-contiguous arrays and numbers, as its annotations say, and returns an int, a float
or nothing. With NUMBA_BOUNDSCHECK=1, as in the tests, there is another build, in which a stray index is an error.
"""

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

U8 = Annotated[NDArray[np.uint8], np.uint8, 1]
U16 = Annotated[NDArray[np.uint16], np.uint16, 1]
U32 = Annotated[NDArray[np.uint32], np.uint32, 1]
U64 = Annotated[NDArray[np.uint64], np.uint64, 1]
I64 = Annotated[NDArray[np.int64], np.int64, 1]
F64 = Annotated[NDArray[np.float64], np.float64, 1]
Rows = Annotated[NDArray[np.uint32], np.uint32, 2]

# Numba lets a signed index count from the end, at the price of a test on every access. In `array[i & LOW]`, LLVM sees
# that the index is not negative, and drops the test. So read `i & LOW` in brackets as `i`, which must be below 2^32.
# Ranges over `np.uint64` are for the same end. Elsewhere, `x & LOW` is the lower half of x, and `x >> 32` the upper.
LOW = 0xFFFFFFFF

SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double, None: ctypes.c_void_p}

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []
INLINED: list[Callable[..., Any]] = []


def inline(function: Function) -> Function:
    """Mark a function that kernels call. Called from Python, it runs as plain Python."""
    INLINED.append(function)
    return function


def kernel(function: Function) -> Function:
    """Mark a function that Python calls as machine code. Kernels cannot call each other: see `inline`."""
    KERNELS.append(function)
    parameters = parameter_types(function)
    result_type = SCALARS[inspect.signature(function).return_annotation]

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        checked = []
        for (name, kind, ndim), value in zip(parameters, arguments, strict=True):
            if not ndim:
                checked.append(kind(value))
            elif (
                isinstance(value, np.ndarray)
                and value.dtype == kind
                and value.ndim == ndim
                and value.flags.c_contiguous
            ):
                checked.append(value)
            else:
                raise TypeError(f"{function.__name__}: {name} must be contiguous, {ndim}-d and {kind}")
        result = result_type()
        if _entry_point(function)(ctypes.byref(result), *checked):
            raise IndexError(f"{function.__name__} went outside an array, or took a step of 0")
        return result.value

    return cast(Function, call)


def parameter_types(function: Callable[..., Any]) -> list[tuple[str, Any, int]]:
    """The name, element type and dimensions of each parameter. A number has no dimensions."""
    found = []
    for name, parameter in inspect.signature(function).parameters.items():
        _, kind, dimensions = get_args(parameter.annotation) or (None, parameter.annotation, 0)
        found.append((name, np.dtype(kind) if dimensions else kind, dimensions))
    return found


def symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}".replace(".", "_")


@functools.cache
def _entry_point(function: Callable[..., Any]) -> Any:
    from termchurn.native.objects import address

    arguments = [ctypes.py_object if dimensions else SCALARS[kind] for _, kind, dimensions in parameter_types(function)]
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, *arguments)(address(function.__module__, symbol(function)))
