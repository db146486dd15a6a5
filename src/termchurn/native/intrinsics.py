"""The instructions that take the place of `machine`'s functions in compiled code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _element_address(context: Any, builder: Any, signature: Any, arguments: Any, bytes_used: int = 0) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if context.enable_boundscheck and bytes_used:
        last = builder.add(index, index.type(8 * bytes_used // signature.args[0].dtype.bitwidth - 1))
        for element in (index, last):
            cgutils.do_boundscheck(context, builder, element, array.nitems)
    return builder.gep(array.data, [index])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_element_address(context, builder, signature, arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, index), generate


@intrinsic
def load_word(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _element_address(context, builder, signature, arguments, 8)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, index), generate


@intrinsic
def store_word(_: Any, array: Any, index: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _element_address(context, builder, signature, arguments, 8)
        builder.store(arguments[2], builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.void(array, index, types.uint64), generate


@intrinsic
def copy_elements(_: Any, source: Any, start: Any, target: Any, at: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        addresses, count = [], arguments[4]
        for place in (2, 0):
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            if context.enable_boundscheck:
                for edge in (arguments[place + 1], builder.add(arguments[place + 1], count)):
                    cgutils.do_boundscheck(context, builder, edge, builder.add(array.nitems, count.type(1)))
            addresses.append(builder.gep(array.data, [arguments[place + 1]]))
        cgutils.raw_memcpy(builder, *addresses, count, source.dtype.bitwidth // 8)

    return types.void(source, types.int64, target, types.int64, types.int64), generate


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, words: builder.cttz(
        words[0], cgutils.false_bit
    )


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, words: builder.ctpop(words[0])


@intrinsic
def bytes_between(_: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = ir.VectorType(cgutils.int8_t, 64)

        def repeated(byte: Any) -> Any:
            first = builder.insert_element(block(None), byte, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, 64)(None))

        address = builder.bitcast(_element_address(context, builder, signature, arguments, 64), block.as_pointer())
        above_low = builder.sub(builder.load(address, align=1), repeated(arguments[2]))
        is_between = builder.icmp_unsigned("<=", above_low, repeated(builder.sub(arguments[3], arguments[2])))
        return builder.bitcast(is_between, ir.IntType(64))

    return types.int64(array, index, types.uint8, types.uint8), generate
