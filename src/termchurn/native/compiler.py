"""Compiles the modules of kernels that the cache lacks, side by side: `python -m termchurn.native.compiler`."""

import ctypes
import gc
import importlib
import inspect
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils, codegen, compiler, registry, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.extending import register_jitable
from numba.np.arrayobj import populate_array

from termchurn import native
from termchurn.cache import write_checked
from termchurn.native import intrinsics, machine
from termchurn.native.objects import object_path, target_machine, uncompiled

# Each takes some 200 MB.
MOST_PROCESSES = 4

SCALARS = {int: numba.int64, float: numba.float64, None: numba.void}

# The start of PyArrayObject, which is part of NumPy's ABI: the object's header, `data`, `nd` and `dimensions`.
_NUMPY_ARRAY = ir.LiteralStructType(
    [
        ir.ArrayType(cgutils.int8_t, object.__basicsize__),
        cgutils.voidptr_t,
        cgutils.int32_t,
        cgutils.intp_t.as_pointer(),
    ]
)


class _Pipeline(compiler.CompilerBase):
    """Only those of Numba's passes that plain loops need."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("kernels")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.IRLegalization,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]


# No reference counting and no wrappers, so the code needs nothing of Numba's at run time.
OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": _Pipeline,
}


def _set_up_numba() -> None:
    # Numba would optimise each function, and make machine code of it, again in each of its callers.
    # Here it only translates, and LLVM does the rest once.
    library, jit = codegen.JITCodeLibrary, codegen.JITCPUCodegen
    library._optimize_functions = library._optimize_final_module = lambda *_: None
    jit._add_module = jit.set_env = lambda *_: None

    for function in native.INLINED:
        register_jitable(**OPTIONS)(function)
    registry.cpu_target.target_context.refresh()


def _entry(function: Callable[..., Any], compiled: Any) -> Any:
    """A C function that passes NumPy's own array objects on in Numba's form, far sooner than Python could.

    It takes a place for the result first, and returns 0 unless the kernel raised.
    """
    context, kinds = compiled.target_context, compiled.signature.args
    module = context.create_module("entry")
    given = [
        _NUMPY_ARRAY.as_pointer() if isinstance(kind, numba.types.Array) else context.get_value_type(kind)
        for kind in kinds
    ]
    result_type = context.get_value_type(compiled.signature.return_type)
    entry = ir.Function(
        module, ir.FunctionType(ir.IntType(32), [result_type.as_pointer(), *given]), native.symbol(function)
    )
    builder = ir.IRBuilder(entry.append_basic_block())

    def converted(value: Any, kind: Any) -> Any:
        if not isinstance(kind, numba.types.Array):
            return value
        data, lengths = (builder.load(cgutils.gep(builder, value, 0, field)) for field in (1, 3))
        shape = [builder.load(cgutils.gep(builder, lengths, axis)) for axis in range(kind.ndim)]
        size = cgutils.intp_t(kind.dtype.bitwidth // 8)
        array = context.make_array(kind)(context, builder)
        strides = [*(builder.mul(length, size) for length in shape[1:]), size]
        populate_array(array, builder.bitcast(data, array.data.type), shape, strides, size, meminfo=None)
        return array._getvalue()

    arguments = list(map(converted, entry.args[1:], kinds))
    status, result = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, arguments)
    builder.store(result, entry.args[0])
    builder.ret(builder.zext(status.is_error, ir.IntType(32)))
    return llvm.parse_assembly(str(module))


def _optimised(function: Callable[..., Any]) -> Any:
    """An LLVM module in which only this kernel is visible."""
    parameters = [
        numba.types.Array(numba.from_dtype(kind), dimensions, "C") if dimensions else SCALARS[kind]
        for _, kind, dimensions in native.parameter_types(function)
    ]
    signature = SCALARS[inspect.signature(function).return_annotation](*parameters)
    [compiled] = numba.njit(signature, **OPTIONS)(function).overloads.values()

    module = compiled.library._final_module
    module.link_in(_entry(function, compiled))
    module.data_layout = str(target_machine().target_data)
    for part in (*module.functions, *module.global_variables):
        if not part.is_declaration and part.name != native.symbol(function):
            part.linkage = "internal"
    builder = llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)

    for part in module.functions:
        in_c_library = hasattr(ctypes.CDLL(None), part.name) and not part.name.startswith(("Py", "_Py"))
        if part.is_declaration and not part.name.startswith("llvm.") and not in_c_library:
            raise TypeError(f"{function.__name__} needs {part.name}: kernels cannot allocate or assign slices")
    return module


def compile_module(name: str) -> None:
    library = llvm.parse_assembly("")
    for function in native.KERNELS:
        if function.__module__ == name:
            library.link_in(_optimised(function))
    write_checked(object_path(name), target_machine().emit_object(library))


def main() -> None:
    for name, _ in inspect.getmembers(machine, inspect.isfunction):
        setattr(machine, name, getattr(intrinsics, name))
    package = Path(native.__file__).parents[1]
    # The longest should start first.
    paths = sorted(package.glob("*/**/kernels/[a-z]*.py"), key=lambda path: -path.stat().st_size)
    modules = [".".join(path.relative_to(package.parent).with_suffix("").parts) for path in paths]
    for module in modules:
        importlib.import_module(module)
    _set_up_numba()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ProcessPoolExecutor(min(cores, MOST_PROCESSES), multiprocessing.get_context("fork")) as pool:
        list(pool.map(compile_module, sorted(uncompiled(), key=modules.index)))


if __name__ == "__main__":
    gc.disable()
    main()
