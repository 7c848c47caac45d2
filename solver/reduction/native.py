"""What the beams need from the processor and Numba does not offer. All of it is plain LLVM, so it runs anywhere."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from solver.reduction.turns import Array

LANES = 8
_BYTES, _SUMS = ir.VectorType(ir.IntType(8), LANES), ir.VectorType(ir.IntType(16), LANES)
_INDEX, _WORD = ir.IntType(32), ir.IntType(64)


def _count_bits(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _lowest_bit(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.cttz(arguments[0], ir.IntType(1)(1))


def _columns_within(typing_context: Any, table: Any, rows: Any, column: Any, limit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, numbers = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1))
        sums, row_bytes = _SUMS([0] * LANES), builder.extract_value(array.shape, 1)
        for each in range(rows.shape[0]):
            row = builder.zext(builder.load(builder.gep(numbers.data, [_INDEX(each)])), _WORD)
            address = builder.gep(array.data, [builder.add(builder.mul(row, row_bytes), arguments[2])])
            lanes = builder.load(builder.bitcast(address, _BYTES.as_pointer()), align=1)
            sums = builder.add(sums, builder.zext(lanes, _SUMS))
        limits = builder.insert_element(_SUMS(ir.Undefined), builder.trunc(arguments[3], _SUMS.element), _INDEX(0))
        limits = builder.shuffle_vector(limits, limits, ir.VectorType(_INDEX, LANES)([0] * LANES))
        return builder.zext(builder.bitcast(builder.icmp_unsigned("<=", sums, limits), ir.IntType(LANES)), _WORD)

    return types.int64(table, rows, types.int64, types.int64), generate


count_bits: Callable[[int], int] = intrinsic(_count_bits)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
"""The position of the lowest one of a word that is not zero."""
columns_within: Callable[[Array, Array, int, int], int] = intrinsic(_columns_within)
"""`columns_within(table, node.rows, first, limit)` has a bit for each of LANES columns from the first on: whether the
bytes in those rows add up to at most a 16-bit limit. It may read past a row's end, so a table ends with a spare row."""
