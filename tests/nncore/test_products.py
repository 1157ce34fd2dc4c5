import numpy as np
import pytest
from numpy.testing import assert_allclose

from nncore.products import multiply, multiply_transposed

SIZES = [1, 2, 5, 6, 7, 15, 16, 17, 33]


@pytest.mark.parametrize("height", SIZES)
def test_products_match_numpy_and_write_nowhere_else(height):
    rng = np.random.default_rng(height)
    for depth in SIZES:
        for width in SIZES:
            left = rng.standard_normal((height, depth), np.float32)
            right = rng.standard_normal((depth, width), np.float32)
            for product, operands in (
                (multiply, (left, right)),
                (multiply, (np.asfortranarray(left), right)),
                (multiply_transposed, (left, right.T.copy())),
            ):
                guarded = np.full(height * width + 1000, np.nan, np.float32)
                out = guarded[500:-500].reshape(height, width)
                product(*operands, out)
                assert_allclose(out, left @ right, atol=1e-4)
                assert np.isnan(guarded).sum() == 1000
