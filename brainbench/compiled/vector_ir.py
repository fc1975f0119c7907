"""The type of `simd`'s vectors, and the pieces from which an operation on them is written.

An operation is a numba intrinsic, which returns a signature and a function that emits LLVM IR.
`lanewise` and `loading` make that pair.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

INT = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, element: Any, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        super().__init__(f"Vector({element}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def constant(element: Any, values: Sequence[float]) -> Any:
    return ir.Constant(ir.VectorType(element, len(values)), list(values))


def shuffle(builder: Any, left: Any, right: Any, picked: Sequence[int]) -> Any:
    """The `picked` lanes of two vectors, laid end to end."""
    return builder.shuffle_vector(left, right, constant(INT, picked))


def in_every_lane(builder: Any, scalar: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(scalar.type, lanes), None)
    return shuffle(builder, builder.insert_element(blank, scalar, INT(0)), blank, [0] * lanes)


def call(builder: Any, name: str, *operands: Any, result: Any = None, **flags: Any) -> Any:
    """LLVM's own function `name`. It gives a vector like its operands, unless `result` is given."""
    kind = operands[0].type
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(result or kind, [kind] * len(operands)),
        f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}",
    )
    return builder.call(function, operands, **flags)


def converted(builder: Any, value: Any, element: Any) -> Any:
    """A vector of floats in another precision, or as it is if it has that one."""
    convert = builder.fpext if element == ir.DoubleType() else builder.fptrunc
    return convert(value, ir.VectorType(element, value.type.count))


def lanewise(
    emit: Callable[..., Any], *operands: Any, vector: Vector | None = None, result: Any = None
) -> Any:
    """An intrinsic that gives `emit` the builder, and each operand as a vector.

    `vector` is needed only if no operand is one, and `result` only if `emit` returns none.
    """
    vector = vector or next(each for each in operands if isinstance(each, Vector))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def as_vector(value: Any, kind: Any) -> Any:
            if kind == vector:
                return value
            number = context.cast(builder, value, kind, vector.element)
            return in_every_lane(builder, number, vector.lanes)

        return emit(builder, *map(as_vector, args, signature.args))

    return (result or vector)(*operands), generate


def address(context: Any, builder: Any, signature: Any, args: Any, lanes: int) -> Any:
    """Where `args[0].flat[args[1]]` is. NUMBA_BOUNDSCHECK applies, as it does to indexing."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    offset = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, offset, array.nitems)
        last = builder.add(offset, offset.type(lanes - 1))
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    return builder.gep(array.data, [offset], inbounds=True)


def vector_address(context: Any, builder: Any, signature: Any, args: Any, lanes: int) -> Any:
    first = address(context, builder, signature, args, lanes)
    element = context.get_data_type(signature.args[0].dtype)
    return builder.bitcast(first, ir.VectorType(element, lanes).as_pointer())


def loading(vector: Vector, *operands: Any) -> Any:
    """An intrinsic that reads a `vector` from its first operand, at the offset that follows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = vector_address(context, builder, signature, args, vector.lanes)
        element = context.get_value_type(vector.element)
        return converted(builder, builder.load(place, align=4), element)

    return vector(*operands), generate
