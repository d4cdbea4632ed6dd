"""The two innermost loops, as explicit vector instructions.

Numba leaves the first scalar and guards the second with checks for overlap, which costs each a
factor of two to three. LLVM maps these vectors to whatever the processor has. Arrays must be
C-contiguous, and bounds are not checked.
"""

from collections.abc import Iterable
from typing import Any

from inkdex.store.compiled import from_numba, intrinsic

to_fixed_tuple = from_numba("np.unsafe.ndarray", "to_fixed_tuple")

CODE_BYTES = 8  # of one piece; each stands for two numbers
PROBES = 8  # questioned pieces that are compared with a known one side by side
LANES = 32  # references that one DTW step advances side by side


def _rows(context: Any, builder: Any, kind: Any, array: Any, row_type: Any) -> Any:
    """A function from a row's number to its address, for an array seen as rows of `row_type`."""
    data = context.make_array(kind)(context, builder, array).data
    rows = builder.bitcast(data, row_type.as_pointer())
    return lambda number: builder.gep(rows, [number])


@intrinsic
def nearest_codes(
    typing: Any, probes: Any, codes: Any, meanings: Any, first: Any, last: Any, out: Any
) -> Any:
    """out[0] = min |probe - meanings[codes[j]]|² over first ≤ j < last, and out[1] = that j.

    `probes` is (CODE_BYTES, PROBES, 2) int16: pairs suit the processor's multiply-and-add.
    `meanings` is (n, 2) int16. `out` is (2, PROBES) int32, and comes with the distances to beat.
    """
    import numba
    from llvmlite import ir
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        short, word, long = (ir.IntType(bits) for bits in (16, 32, 64))
        lanes, pairs = ir.VectorType(word, PROBES), ir.VectorType(short, 2 * PROBES)

        def rows(k: int, row_type: Any) -> Any:
            return _rows(context, builder, signature.args[k], values[k], row_type)

        def pick(vector: Any, places: Iterable[int]) -> Any:
            return builder.shuffle_vector(vector, vector, lanes(list(places)))

        def in_all_lanes(value: Any) -> Any:
            return pick(builder.insert_element(lanes(None), value, word(0)), [0] * PROBES)

        probe_at, meaning_at = rows(0, pairs), rows(2, word)
        code_at = rows(1, ir.IntType(codes.dtype.bitwidth))
        probe = [builder.load(probe_at(word(n)), align=2) for n in range(CODE_BYTES)]
        results = [rows(5, lanes)(word(n)) for n in range(2)]
        best, which = (
            cgutils.alloca_once_value(builder, builder.load(r, align=4)) for r in results
        )
        with cgutils.for_range(builder, values[4], values[3]) as loop:
            total, start = lanes(None), builder.mul(loop.index, long(CODE_BYTES))
            for n, part in enumerate(probe):
                code = builder.zext(builder.load(code_at(builder.add(start, long(n)))), long)
                known = in_all_lanes(builder.load(meaning_at(code), align=2))
                step = builder.sub(part, builder.bitcast(known, pairs))
                step = builder.sext(step, ir.VectorType(word, 2 * PROBES))
                squares = builder.mul(step, step)
                halves = (pick(squares, range(half, 2 * PROBES, 2)) for half in (0, 1))
                total = builder.add(total, builder.add(*halves))
            nearer = builder.icmp_signed("<", total, builder.load(best))
            for kept, new in (
                (best, total),
                (which, in_all_lanes(builder.trunc(loop.index, word))),
            ):
                builder.store(builder.select(nearer, new, builder.load(kept)), kept)
        for kept, result in zip((best, which), results, strict=True):
            builder.store(builder.load(kept), result, align=4)
        return context.get_dummy_value()

    if codes.layout != "C" or codes.dtype.signed:
        return None
    return numba.void(probes, codes, meanings, numba.int64, numba.int64, out), generate


@intrinsic
def warp_step(
    typing: Any, costs: Any, here: Any, above: Any, block: Any, j: Any, point: Any
) -> Any:
    """costs[here] = min(costs[[here - 1, above, above - 1]]) + |point - block[j]|², by lane."""
    import numba
    from llvmlite import ir
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, fast = ir.VectorType(ir.FloatType(), LANES), ("fast",)
        cost_at, block_at = (
            _rows(context, builder, signature.args[k], values[k], lanes) for k in (0, 3)
        )
        here, above, column = values[1], values[2], values[4]
        cost = builder.load(cost_at(above), align=4)
        for address in (cost_at(builder.sub(own, own.type(1))) for own in (above, here)):
            other = builder.load(address, align=4)
            cost = builder.select(builder.fcmp_ordered("<", cost, other, fast), cost, other)
        first = builder.mul(column, column.type(len(point)))
        for f, value in enumerate(cgutils.unpack_tuple(builder, values[5])):
            one = builder.insert_element(lanes(None), value, ir.IntType(32)(0))
            spread = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
            other = builder.load(block_at(builder.add(first, column.type(f))), align=4)
            step = builder.fsub(spread, other, flags=fast)
            cost = builder.fadd(cost, builder.fmul(step, step, flags=fast), flags=fast)
        builder.store(cost, cost_at(here), align=4)
        return context.get_dummy_value()

    return numba.void(costs, numba.int64, numba.int64, block, numba.int64, point), generate
