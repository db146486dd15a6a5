"""Compiles modules of kernels into the cache: `python -m termchurn.native.compiler MODULE...`."""

import ctypes
import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable
from numba.np.arrayobj import np_cfarray

from termchurn import native
from termchurn.cache import sealed
from termchurn.native import machine
from termchurn.native.objects import object_path, target_machine

# No reference counting and no exceptions, so the code needs nothing of Numba's at run time.
OPTIONS = {"_nrt": False, "error_model": "numpy", "forceinline": True, "no_cpython_wrapper": True}
SCALARS = {int: types.int64, float: types.float64, None: types.void}


def _element_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], types.int64)])


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_element_address(context, builder, signature, arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, index), generate


@intrinsic
def _load_word(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _element_address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, index), generate


@intrinsic
def _store_word(_: Any, array: Any, index: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _element_address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.void(array, index, types.uint64), generate


@intrinsic
def _trailing_zeros(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, words: builder.cttz(
        words[0], cgutils.false_bit
    )


@intrinsic
def _count_ones(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, words: builder.ctpop(words[0])


@intrinsic
def _bytes_between(_: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = ir.VectorType(cgutils.int8_t, 64)

        def repeated(byte: Any) -> Any:
            first = builder.insert_element(block(None), byte, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, 64)(None))

        address = builder.bitcast(_element_address(context, builder, signature, arguments), block.as_pointer())
        above_low = builder.sub(builder.load(address, align=1), repeated(arguments[2]))
        is_between = builder.icmp_unsigned("<=", above_low, repeated(builder.sub(arguments[3], arguments[2])))
        return builder.bitcast(is_between, ir.IntType(64))

    return types.int64(array, index, types.uint8, types.uint8), generate


@intrinsic
def _as_array(_: Any, pointer: Any, shape: Any) -> Any:
    """`numba.carray`, which itself refuses to work without reference counting."""
    return types.Array(pointer.dtype, len(shape), "C")(pointer, shape), np_cfarray


def _teach_numba() -> None:
    for function in native.INLINED + native.KERNELS:
        register_jitable(**OPTIONS)(function)
    replacements: dict[Any, Any] = {
        machine.prefetch: lambda array, index: lambda array, index: _prefetch(array, index),
        machine.load_word: lambda array, index: lambda array, index: _load_word(array, index),
        machine.store_word: lambda array, index, word: lambda array, index, word: _store_word(array, index, word),
        machine.trailing_zeros: lambda word: lambda word: _trailing_zeros(word),
        machine.count_ones: lambda word: lambda word: _count_ones(word),
        machine.bytes_between: lambda array, at, low, high: (
            lambda array, at, low, high: _bytes_between(array, at, low, high)
        ),
    }
    for function, replacement in replacements.items():
        overload(function, jit_options=OPTIONS)(replacement)


def _compile(function: Callable[..., Any]) -> Any:
    """An LLVM module with the kernel as a C function, which takes each array as a pointer and its shape."""
    names, kinds, arguments = [], [], []
    for name, kind, dimensions in native.parameter_types(function):
        shape = [f"{name}_{axis}" for axis in range(dimensions)]
        names += [name, *shape]
        kinds += [types.CPointer(numba.from_dtype(kind)), *[types.int64] * dimensions] if shape else [SCALARS[kind]]
        arguments.append(f"_as_array({name}, ({', '.join(shape)},))" if shape else name)
    entry = eval(
        f"lambda {', '.join(names)}: _kernel({', '.join(arguments)})", {"_kernel": function, "_as_array": _as_array}
    )
    signature = SCALARS[inspect.signature(function).return_annotation](*kinds)
    compiled = numba.cfunc(signature, _nrt=False, error_model="numpy")(entry)

    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = native.symbol(function)
    for part in module.functions:
        if not part.is_declaration and part.name != native.symbol(function):
            part.linkage = "internal"
    for part in module.global_variables:
        if not part.is_declaration:
            part.linkage = "internal"
    builder = llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options(speed_level=0))
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, builder)

    for part in module.functions:
        in_c_library = hasattr(ctypes.CDLL(None), part.name) and not part.name.startswith(("Py", "_Py"))
        if part.is_declaration and not part.name.startswith("llvm.") and not in_c_library:
            raise TypeError(f"{function.__name__} needs {part.name}: kernels cannot allocate, raise or assign slices")
    return module


def main(modules: list[str]) -> None:
    for module in modules:
        importlib.import_module(module)
    _teach_numba()
    for module in modules:
        library = llvm.parse_assembly("")
        for function in native.KERNELS:
            if function.__module__ == module:
                library.link_in(_compile(function))
        with sealed(object_path(module)) as file:
            file.write(target_machine().emit_object(library))


if __name__ == "__main__":
    main(sys.argv[1:])
