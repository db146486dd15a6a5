"""The object file of each module of kernels: where it is cached, how it comes to be compiled, and loading it."""

import fcntl
import functools
import importlib
import logging
import pkgutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from termchurn.cache import cache_folder, code_digest, is_intact, key, read_intact
from termchurn.errors import TermchurnError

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
    return key(llvm.llvm_version_info, llvm.get_host_cpu_features().flatten(), code_digest("termchurn.native.compiler"))


def object_path(module: str) -> Path:
    """Any change to the module, to what it imports, to the compiler or to the processor changes the name."""
    return cache_folder() / f"{module.removeprefix('termchurn.')}-{key(_toolchain(), code_digest(module))}.o"


def ensure_compiled(package: str) -> None:
    """Compile the modules of a package of kernels that need it. Of several processes that ask at once, one compiles."""
    modules = [found.name for found in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")]
    if all(is_intact(object_path(module)) for module in modules):
        return
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / f"{package}.lock").open("w")
    except OSError as problem:
        raise TermchurnError(
            f"Cannot keep compiled kernels in {folder}: {problem.strerror}. Set TERMCHURN_CACHE to another folder."
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if missing := [module for module in modules if not is_intact(object_path(module))]:
            log.info(f"Compiling {package} for this machine. This happens once, and takes some seconds.")
            command = [sys.executable, "-P", "-m", "termchurn.native.compiler", *missing]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if done.returncode:
                raise TermchurnError(f"The kernels did not compile:\n{done.stderr}")


def address(module: str, symbol: str) -> int:
    with _LOADING:
        return int(_engine(module).get_function_address(symbol))


@functools.cache
def _engine(module: str) -> Any:
    while (code := read_intact(object_path(module))) is None:
        ensure_compiled(module.rpartition(".")[0])
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine
