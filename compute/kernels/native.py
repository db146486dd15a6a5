"""Calls kernels as machine code, which Numba compiles once and this module loads without Numba.

Importing Numba and waking its own cache takes longer than most queries may, in every rank of every run. So `compiler`
saves all kernels in one object file, named after this folder's sources and the processor, and they are called through
ctypes. The price: a kernel cannot allocate or raise. It takes C-contiguous arrays and numbers, as its annotations
say, and returns an int, a float or nothing.
"""

import ctypes
import fcntl
import functools
import inspect
import logging
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args

import numpy as np
import xxhash
from numpy.typing import NDArray

from termchurn.errors import TermchurnError

U8 = Annotated[NDArray[np.uint8], np.uint8, 1]
U16 = Annotated[NDArray[np.uint16], np.uint16, 1]
U32 = Annotated[NDArray[np.uint32], np.uint32, 1]
U64 = Annotated[NDArray[np.uint64], np.uint64, 1]
I64 = Annotated[NDArray[np.int64], np.int64, 1]
F64 = Annotated[NDArray[np.float64], np.float64, 1]
Rows = Annotated[NDArray[np.uint32], np.uint32, 2]

SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double, None: None}

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list[Callable[..., Any]] = []
INLINED: list[Callable[..., Any]] = []

log = logging.getLogger("termchurn")


def inline(function: Function) -> Function:
    """Mark a function that kernels call. Called from Python, it runs as plain Python."""
    INLINED.append(function)
    return function


def kernel(function: Function) -> Function:
    """Mark a function that Python calls as machine code. Kernels cannot call each other: see `inline`."""
    KERNELS.append(function)
    parameters = parameter_types(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        flat: list[Any] = []
        for (name, kind, dimensions), value in zip(parameters, arguments, strict=True):
            if not dimensions:
                flat.append(kind(value))
            elif value.dtype == kind and value.ndim == dimensions and value.flags.c_contiguous:
                flat += (value.ctypes.data, *value.shape)
            else:
                raise TypeError(f"{function.__name__}: {name} must be contiguous, {dimensions}-d and {kind.__name__}")
        return _entry_point(function)(*flat)

    return cast(Function, call)


def parameter_types(function: Callable[..., Any]) -> list[tuple[str, Any, int]]:
    """The name, element type and dimensions of each parameter. A number has no dimensions."""
    found = []
    for name, parameter in inspect.signature(function).parameters.items():
        _, kind, dimensions = get_args(parameter.annotation) or (None, parameter.annotation, 0)
        found.append((name, kind, dimensions))
    return found


def symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}".replace(".", "_")


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=3, jit=True
    )


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "termchurn"
    return Path(os.environ.get("TERMCHURN_CACHE") or default)


def object_path() -> Path:
    """Where the compiled kernels are. Any change to a kernel, to LLVM or to the processor changes the name."""
    import llvmlite.binding as llvm

    digest = xxhash.xxh3_128(repr((llvm.llvm_version_info, llvm.get_host_cpu_features().flatten())).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return cache_folder() / f"kernels-{digest.hexdigest()}.o"


def ensure_compiled() -> Path:
    """Compile the kernels unless that is done. Of several processes that ask at once, one compiles."""
    path = object_path()
    if path.exists():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = path.with_name("compile.lock").open("w")
    except OSError as problem:
        raise TermchurnError(
            f"Cannot keep compiled kernels in {path.parent}: {problem.strerror}. Set TERMCHURN_CACHE to another folder."
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            log.info("Compiling the kernels for this machine. This happens once, and takes under a minute.")
            command = [sys.executable, "-P", "-m", f"{__package__}.compiler", str(path)]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if done.returncode:
                raise TermchurnError(f"The kernels did not compile:\n{done.stderr}")
    return path


@functools.cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(str(ensure_compiled()))
    engine.finalize_object()
    return engine


@functools.cache
def _entry_point(function: Callable[..., Any]) -> Any:
    arguments: list[Any] = []
    for _, kind, dimensions in parameter_types(function):
        arguments += [ctypes.c_void_p] + [ctypes.c_int64] * dimensions if dimensions else [SCALARS[kind]]
    prototype = ctypes.CFUNCTYPE(SCALARS[inspect.signature(function).return_annotation], *arguments)
    return prototype(_engine().get_function_address(symbol(function)))
