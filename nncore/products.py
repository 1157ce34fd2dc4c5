"""Compiled matrix products for layers of a few dozen neurons.

At this size BLAS spends most of its time repacking its operands. These keep a tile of sums in registers.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from nncore.arrays import Floats

_TILE_ROWS, _TILE_COLUMNS = 6, 16  # twelve of AVX2's sixteen registers
_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    # Not "nnan" or "ninf": divergence must stay visible.
    fast = {"reassoc", "contract", "arcp", "nsz"}
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=fast)(function))


def _tile_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Numba has no vector type, so the tile is written in LLVM's, which fits itself to any processor."""
    kinds, (top, column) = signature.args, arguments[3:]
    arrays = [context.make_array(kinds[i])(context, builder, arguments[i]) for i in range(3)]
    vector, whole = ir.VectorType(ir.FloatType(), _TILE_COLUMNS), top.type

    def address(operand: int, *index: Any) -> Any:
        return cgutils.get_item_pointer(context, builder, kinds[operand], arrays[operand], index)

    height, depth = cgutils.unpack_tuple(builder, arrays[0].shape)
    rows = [builder.add(top, whole(offset)) for offset in range(_TILE_ROWS)]
    rows = [builder.select(builder.icmp_signed("<", row, height), row, top) for row in rows]
    totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
    with cgutils.for_range(builder, depth) as loop:
        right = builder.load(builder.bitcast(address(1, loop.index, column), vector.as_pointer()), align=4)
        for row, total in zip(rows, totals, strict=True):
            left = builder.insert_element(vector(None), builder.load(address(0, row, loop.index)), whole(0))
            left = builder.shuffle_vector(left, left, ir.VectorType(ir.IntType(32), _TILE_COLUMNS)(None))
            term = builder.fmul(left, right, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
    for row, total in zip(rows, totals, strict=True):
        builder.store(builder.load(total), builder.bitcast(address(2, row, column), vector.as_pointer()), 4)


def _tile_signature(_: Any, left: Any, right: Any, out: Any, top: Any, column: Any) -> Any:
    return numba.void(left, right, out, top, column), _tile_code


_tile: Any = intrinsic(_tile_signature)


@compiled
def multiply(left: Floats, right: Floats, out: Floats) -> None:
    """`out = left @ right` in float32; `right` and `out` are contiguous. Tiles at the edges overlap."""
    height, width = out.shape
    if width >= _TILE_COLUMNS:
        for column in range(0, width, _TILE_COLUMNS):
            for top in range(0, height, _TILE_ROWS):
                _tile(left, right, out, top, min(column, width - _TILE_COLUMNS))
        return
    for i in range(height):
        for j in range(width):
            total = np.float32(0)
            for k in range(len(right)):
                total += left[i, k] * right[k, j]
            out[i, j] = total


@compiled
def multiply_transposed(left: Floats, right: Floats, out: Floats) -> None:
    """`out = left @ right.T` in float32, three rows by three at a time."""
    height, width = out.shape
    if left.shape[1] == 1:
        multiply(left, right.reshape((1, width)), out)
        return
    for a in range(0, height, 3):
        b, c = min(a + 1, height - 1), min(a + 2, height - 1)
        for x in range(0, width, 3):
            y, z = min(x + 1, width - 1), min(x + 2, width - 1)
            ax = ay = az = bx = by = bz = cx = cy = cz = np.float32(0)
            for k in range(left.shape[1]):
                p, q, r = right[x, k], right[y, k], right[z, k]
                ax, ay, az = ax + left[a, k] * p, ay + left[a, k] * q, az + left[a, k] * r
                bx, by, bz = bx + left[b, k] * p, by + left[b, k] * q, bz + left[b, k] * r
                cx, cy, cz = cx + left[c, k] * p, cy + left[c, k] * q, cz + left[c, k] * r
            out[a, x], out[a, y], out[a, z] = ax, ay, az
            out[b, x], out[b, y], out[b, z] = bx, by, bz
            out[c, x], out[c, y], out[c, z] = cx, cy, cz
