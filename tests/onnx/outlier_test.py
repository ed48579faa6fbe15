"""One huge or non-finite input leaves Winograd's other outputs as exact as they were."""

import numpy as np
import pytest

from tenon import Context, Op

SIDE = 12
every_form = pytest.mark.parametrize(
    "algorithm", ["simd.winograd_4x3", "simd.winograd_4x3_lazy", "simd.winograd_2x3"]
)


class Convolution:
    """From unit data to unit results. Each sample has the outlier at another pixel of a tile."""

    def __init__(self, algorithm, channels):
        random = np.random.default_rng(channels)
        self.x = random.standard_normal((16, channels, SIDE, SIDE), np.float32)
        self.w = random.standard_normal((32, channels, 3, 3), np.float32) / np.float32(
            3 * channels**0.5
        )
        self.algorithm = algorithm

    def run(self, x):
        context = Context(threads=1, algorithm=self.algorithm)
        op = Op("Conv", {"pads": [1] * 4}, context, constants=[None, self.w])
        (y,) = op.run(x)
        assert op.step().algorithm == self.algorithm
        return y

    def exact(self):
        padded = np.pad(self.x.astype(np.float64), [(0, 0), (0, 0), (1, 1), (1, 1)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
        return np.einsum("nchwij,kcij->nkhw", windows, self.w, optimize=True)

    def errors_beside(self, outliers):
        """The largest error of the outputs whose window lacks the outlier, for each of them."""
        exact, errors = self.exact(), []
        for outlier in outliers:
            x, lacks = self.x.copy(), np.ones(exact.shape, bool)
            for sample in range(16):
                row, column = 4 + sample // 4, 4 + sample % 4
                x[sample, 0, row, column] = outlier
                lacks[sample, :, row - 1 : row + 2, column - 1 : column + 2] = False
            errors.append(np.abs(self.run(x) - exact)[lacks].max())
        return np.array(errors)


OUTLIERS = [-9999, 1e9, 3e38, np.inf, -np.inf, np.nan, *np.geomspace(4, 1e6, 60)]


@every_form
@pytest.mark.parametrize("channels", [1, 3, 20, 64, 256, 512])
def test_the_other_outputs_stay_exact(algorithm, channels):
    np.testing.assert_array_less(Convolution(algorithm, channels).errors_beside(OUTLIERS), 1e-5)


@every_form
def test_a_loud_channel_with_small_weights_hides_no_outlier(algorithm):
    convolution = Convolution(algorithm, 64)
    convolution.x[:, 1] *= 1e4
    convolution.w[:, 1] /= 1e4
    np.testing.assert_array_less(convolution.errors_beside([-9999]), 1e-5)


@every_form
def test_an_outlier_of_weight_zero_spoils_nothing(algorithm):
    convolution = Convolution(algorithm, 64)
    convolution.w[:, 0, 2, 2] = 0
    x = convolution.x.copy()
    x[:, 0, 5, 5] = -9999
    errors = np.abs(convolution.run(x) - convolution.exact())
    np.testing.assert_array_less(errors[:, :, 4, 4], 1e-5)


@every_form
def test_ordinary_data_is_not_summed_directly(algorithm):
    """Only in Winograd's sums does a pixel of weight 0 change an output's rounding."""
    convolution = Convolution(algorithm, 64)
    convolution.w[:, :, 2, 2] = 0
    x = convolution.x.copy()
    x[:, :, 5, 5] *= -1
    changed = convolution.run(x)[:, :, 4, 4] != convolution.run(convolution.x)[:, :, 4, 4]
    assert changed.any(axis=1).all()
