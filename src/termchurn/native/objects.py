"""The object file of each module of kernels: where it is cached, how it comes to be compiled, and loading it."""

import fcntl
import functools
import logging
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from termchurn.cache import cache_folder, code_digest, is_intact, key, read_intact
from termchurn.errors import TermchurnError
from termchurn.native import KERNELS

log = logging.getLogger("termchurn")

# LLVM's engine serves one thread at a time.
_LOADING = threading.Lock()


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=3, jit=True
    )


@functools.cache
def _toolchain() -> str:
    compiler = [Path(__file__).with_name(name).read_bytes() for name in ("compiler.py", "intrinsics.py")]
    is_checked = os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"
    return key(
        llvm.llvm_version_info,
        llvm.get_host_cpu_features().flatten(),
        is_checked,
        compiler,
    )


def object_path(module: str) -> Path:
    """Any change to the module, to what it imports, to the compiler or to the processor changes the name."""
    return cache_folder() / f"{module.removeprefix('termchurn.')}-{key(_toolchain(), code_digest(module))}.o"


def uncompiled() -> list[str]:
    """The modules of kernels that this process has imported, and that have no intact object file."""
    return [module for module in {function.__module__ for function in KERNELS} if not is_intact(object_path(module))]


def compile_if_needed() -> None:
    """If an imported module lacks its file, compile every module that does, so that no later command waits.

    Processes take turns.
    """
    if not uncompiled():
        return
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "kernels.lock").open("w")
    except OSError as problem:
        raise TermchurnError(
            f"Cannot keep compiled kernels in {folder}: {problem.strerror}. Set TERMCHURN_CACHE to another folder."
        ) from None
    from termchurn import sandbox

    with lock, sandbox.building("Compiling kernels"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        if uncompiled():
            log.info("Compiling kernels for this machine. This happens once, and takes some seconds.")
            command = [sys.executable, "-P", "-m", "termchurn.native.compiler"]
            # Numba would colour a message for each overload that it tries in vain.
            variables = os.environ | {"NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING": "1"}
            done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if done.returncode:
                raise TermchurnError(f"The kernels did not compile:\n{done.stderr}")


def address(module: str, symbol: str) -> int:
    with _LOADING:
        return int(_engine(module).get_function_address(symbol))


@functools.cache
def _engine(module: str) -> Any:
    while (code := read_intact(object_path(module))) is None:
        compile_if_needed()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine
