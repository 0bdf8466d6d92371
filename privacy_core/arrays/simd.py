"""Vectors of 64 bytes as values in kernels: 16 float32 or 32 uint16 lanes, which stay in registers.

The compiler's own vectoriser neither keeps a block of sums in registers nor makes a bit mask of a comparison.
These functions emit plain LLVM vector code, so they serve any processor. They check no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

LANES = 16  # of float32
# Numba fills the first parameter of each itself, which a type checker cannot know.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{count} lanes of {dtype}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _lanes_of(dtype: Any) -> _Lanes:
    return _Lanes(dtype, 512 // dtype.bitwidth)


def _on_values(operation: Callable[..., Any]) -> Any:
    """The code of an intrinsic, from an `operation` on LLVM's builder and the arguments."""
    return lambda context, builder, signature, arguments: operation(builder, *arguments)


def _on_cell(operation: Callable[..., Any]) -> Any:
    """The same, where the address of matrix[row, column] stands for the first three arguments."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
        place = [context.cast(builder, arguments[at], signature.args[at], types.intp) for at in (1, 2)]
        cell = cgutils.get_item_pointer(context, builder, signature.args[0], matrix, place)
        return operation(builder, cell, *arguments[3:])

    return emit


def _load(builder: Any, cell: Any, count: int) -> Any:
    return builder.load(builder.bitcast(cell, ir.VectorType(cell.type.pointee, count).as_pointer()), align=1)


def _store(builder: Any, cell: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(cell, lanes.type.as_pointer()), 1)


def _repeated(builder: Any, value: Any, count: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, count), None)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), count), None))


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The lanes from matrix[row, column] on."""
    lanes = _lanes_of(matrix.dtype)
    return lanes(matrix, row, column), _on_cell(lambda builder, cell: _load(builder, cell, lanes.count))


@intrinsic
def repeat(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column] in every lane."""
    lanes = _lanes_of(matrix.dtype)
    emit = _on_cell(lambda builder, cell: _repeated(builder, builder.load(cell), lanes.count))
    return lanes(matrix, row, column), emit


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    """Zero in every lane, of the type of the matrix `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return _lanes_of(like.dtype)(like), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Writes the lanes from matrix[row, column] on."""
    return types.void(matrix, row, column, lanes), _on_cell(_store)


@intrinsic
def add_to(typing: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Adds the lanes from matrix[row, column] on. The matrix holds float32, or integers that may be wider."""

    def add(builder: Any, cell: Any, more: Any) -> None:
        before = _load(builder, cell, lanes.count)
        if lanes.dtype == types.float32:
            _store(builder, cell, builder.fadd(before, more))
        else:
            _store(builder, cell, builder.add(before, builder.zext(more, before.type)))

    return types.void(matrix, row, column, lanes), _on_cell(add)


@intrinsic
def minus(typing: Any, a: Any, b: Any) -> Any:
    return a(a, b), _on_values(lambda builder, a, b: builder.fsub(a, b))


@intrinsic
def plus_square(typing: Any, total: Any, a: Any) -> Any:
    return a(total, a), _on_values(lambda builder, total, a: builder.fadd(total, builder.fmul(a, a)))


def _extreme(name: str) -> Any:
    """Of float32 that are not NaN. A comparison and a choice would become masked stores, slow on AMD."""

    def operation(builder: Any, a: Any, b: Any) -> Any:
        shape = ir.FunctionType(a.type, [a.type, a.type])
        function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, [a, b], fastmath=("nnan", "nsz"))

    return _on_values(operation)


@intrinsic
def lower(typing: Any, a: Any, b: Any) -> Any:
    return a(a, b), _extreme("minnum")


@intrinsic
def higher(typing: Any, a: Any, b: Any) -> Any:
    return a(a, b), _extreme("maxnum")


@intrinsic
def accrue(typing: Any, total: Any, a: Any, b: Any) -> Any:
    """For float32, total + |a − b|, to which a NaN adds nothing. For integers, total + min(a, b)."""

    def difference(builder: Any, total: Any, a: Any, b: Any) -> Any:
        bits = ir.VectorType(ir.IntType(32), LANES)
        unsigned = builder.and_(builder.bitcast(builder.fsub(a, b), bits), ir.Constant(bits, 2**31 - 1))
        grown = builder.fadd(total, builder.bitcast(unsigned, a.type))
        return builder.select(builder.fcmp_ordered(">", grown, total), grown, total)

    def minimum(builder: Any, total: Any, a: Any, b: Any) -> Any:
        return builder.add(total, builder.select(builder.icmp_signed("<", a, b), a, b))

    return total(total, a, b), _on_values(difference if a.dtype == types.float32 else minimum)


@intrinsic
def within(typing: Any, values: Any, start: Any, low: Any, high: Any) -> Any:
    """A bit for each of the 64 float32 from values[start] on: whether it lies from `low` to `high`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.gep(context.make_array(values)(context, builder, arguments[0]).data, [arguments[1]])
        lanes = _load(builder, first, 64)
        over = builder.fcmp_ordered(">=", lanes, _repeated(builder, arguments[2], 64))
        under = builder.fcmp_ordered("<=", lanes, _repeated(builder, arguments[3], 64))
        return builder.bitcast(builder.and_(over, under), ir.IntType(64))

    return types.int64(values, types.intp, types.float32, types.float32), emit


@intrinsic
def either(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two numbers of a type, without a branch, which is five times slower on a coin toss.

    It also compiles faster than `min` and `max`.
    """

    def choose(builder: Any, *arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = types.unliteral(if_true)
    return kind(types.boolean, kind, kind), _on_values(choose)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.int64(types.int64), _on_values(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
