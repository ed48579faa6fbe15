"""Remap on every backend against its definition in NumPy, and its gradients against Remap."""

import ml_dtypes
import numpy as np
import pytest

import tenon
from tenon import Backend, TenonError

BORDERS = ["replicate", "constant", "reflect", "reflect_101", "wrap"]
DTYPES = [np.float32, np.float16, ml_dtypes.bfloat16, np.uint8, np.int8, np.uint16]
ALGORITHMS = {
    Backend.AUTO: "simd.remap",
    Backend.NAIVE: "naive",
    Backend.XNNPACK: "naive",
    Backend.SIMD: "simd.remap",
}
BORDER_VALUES = {"nchw": 0.0, "nhwc": 12.0, "nhwcd4": 77.0}
# The format, the source's shape, and the output's height and width.
SHAPES = [
    ("nchw", (70000, 1, 2, 2), (2, 2)),
    ("nchw", (1, 1, 2, 2), (2, 2)),
    ("nchw", (1, 3, 2, 2), (2, 2)),
    ("nchw", (1, 10, 100, 100), (100, 100)),
    ("nchw", (2, 4, 100, 200), (100, 200)),
    ("nchw", (2, 4, 100, 200), (20, 30)),
    ("nchw", (2, 4, 10, 10), (20, 30)),
    ("nhwc", (70000, 2, 2, 1), (2, 2)),
    ("nhwc", (1, 2, 2, 1), (2, 2)),
    ("nhwc", (1, 2, 2, 3), (2, 2)),
    ("nhwc", (1, 2, 2, 66), (2, 2)),
    ("nhwc", (1, 100, 100, 10), (100, 100)),
    ("nhwc", (2, 100, 200, 4), (100, 200)),
    ("nhwc", (2, 100, 200, 4), (20, 30)),
    ("nhwc", (2, 10, 10, 4), (20, 30)),
    ("nhwcd4", (2, 2, 1, 3, 4), (4, 6)),
    ("nhwcd4", (2, 4, 1, 6, 4), (2, 3)),
]
PADDINGS = {"replicate": "edge", "reflect": "symmetric", "reflect_101": "reflect", "wrap": "wrap"}
MARGIN = 4


def as_nhwc(image, image_format):
    if image_format == "nhwcd4":
        batch, height, _, width, _ = image.shape
        return image.transpose(0, 1, 3, 2, 4).reshape(batch, height, width, -1)
    return image.transpose(0, 2, 3, 1) if image_format == "nchw" else image


def draw_map(random, source, size):
    """From two pixels outside the source on every side."""
    batch, height, width, _ = source.shape
    return random.uniform(-2, [width + 1, height + 1], (batch, *size, 2)).astype(np.float32)


def definition(source, xy, interpolation, border, value):
    """In f64, on a source that NumPy has padded."""
    pads = [(0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)]
    how = {"mode": PADDINGS[border]} if border in PADDINGS else {"constant_values": value}
    padded = np.pad(source.astype(np.float64), pads, **how)
    whole = np.rint(xy) if interpolation == "nearest" else np.floor(xy)
    x, y = np.moveaxis(whole.astype(int) + MARGIN, -1, 0)
    n = np.arange(len(source))[:, None, None]
    if interpolation == "nearest":
        return padded[n, y, x]
    fx, fy = np.split(xy.astype(np.float64) - whole, 2, axis=-1)
    top, bottom = (padded[n, r, x] * (1 - fx) + padded[n, r, x + 1] * fx for r in (y, y + 1))
    return top * (1 - fy) + bottom * fy


def assert_rounded_from(result, exact):
    error = np.abs(result.astype(np.float64) - exact)
    if np.issubdtype(result.dtype, np.integer):
        # Only within 0.02 of a tie may the further code be taken.
        assert error.max() <= 0.52
    else:
        rounding = float(ml_dtypes.finfo(result.dtype).eps) / 2 * np.abs(exact)
        assert (error <= rounding + 5e-5).all()


@pytest.mark.parametrize("interpolation", ["nearest", "linear"])
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(("image_format", "shape", "size"), SHAPES, ids=str)
def test_case_matrix(interpolation, border, image_format, shape, size):
    random, value = np.random.default_rng(0), BORDER_VALUES[image_format]
    attributes = {
        "interpolation": interpolation,
        "border": border,
        "border_value": [value],
        "format": image_format,
    }
    # Every dtype holds these, and those that can hold negative ones get them too.
    codes = random.integers(0, 256, shape)
    xy = draw_map(random, as_nhwc(codes, image_format), size)
    for shift, dtypes in [(0, [np.uint8, np.uint16]), (128, set(DTYPES) - {np.uint8, np.uint16})]:
        exact = definition(as_nhwc(codes - shift, image_format), xy, interpolation, border, value)
        for dtype in dtypes:
            source = (codes - shift).astype(dtype)
            for backend, algorithm in ALGORITHMS.items():
                op = tenon.Op("Remap", attributes, tenon.Context(backend=backend))
                (result,) = op.run(source, xy)
                assert (op.step().algorithm, op.step().copied_bytes) == (algorithm, 0)
                assert_rounded_from(as_nhwc(result, image_format), exact)


@pytest.fixture(params=[Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"])
def context(request):
    return tenon.Context(backend=request.param)


def grid(xs, ys):
    return np.stack(np.meshgrid(xs, ys), axis=-1)[None].astype(np.float32)


@pytest.mark.parametrize("interpolation", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("channels", [1, 3])
def test_transparent_identity_writes_the_last_row_and_column(
    context, interpolation, dtype, channels
):
    source = np.random.default_rng(0).integers(1, 128, (1, 9, 17, channels)).astype(dtype)
    op = tenon.Op("Remap", {"border": "transparent", "interpolation": interpolation}, context)
    (result,) = op.run(source, grid(range(17), range(9)), np.zeros_like(source))
    assert (result == source).all()


def test_an_enlarged_checkerboard_has_no_steps(context):
    board = (np.indices((8, 8)).sum(axis=0) % 2).astype(np.float32)[None, ..., None]
    xy = grid(np.linspace(0, 7, 512), np.linspace(0, 7, 512))
    (result,) = tenon.Op("Remap", {}, context).run(board, xy)
    assert np.abs(result - definition(board, xy, "linear", "replicate", 0)).max() < 1e-6
    assert (np.diff(result[0, 0, :, 0]) != 0).all()


def test_exact_ties_round_up_in_a_doubled_image(context):
    source = np.random.default_rng(0).integers(0, 256, (1, 9, 17, 3), np.uint8)
    xy = grid(np.arange(-2, 36) / 2, np.arange(-2, 20) / 2)
    (result,) = tenon.Op("Remap", {}, context).run(source, xy)
    assert (result == np.floor(definition(source, xy, "linear", "replicate", 0) + 0.5)).all()


@pytest.mark.parametrize(
    ("name", "matrix", "index", "message"),
    [
        ("WarpAffine", [[1, 2, 0], [2, 4, 0]], 0, "matrix 1 cannot be inverted"),
        ("WarpAffine", [[1, 0, 0], [0, 1, 0]], 1, "index 1 must name a source image from 0 to 0"),
        ("WarpPerspective", [[1, 0, 0], [0, 1, 0], [1, 1, 0]], 0, "matrix 1 cannot be inverted"),
    ],
)
def test_a_bad_last_matrix_leaves_the_output_untouched(context, name, matrix, index, message):
    matrices = np.float32([np.eye(3)[: len(matrix)], matrix])
    output = np.full((2, 4, 4, 1), 7, np.uint8)
    op = tenon.Op(name, {"size": [4, 4], "invert": 1}, context)
    with pytest.raises(TenonError, match=message):
        op.bind([np.zeros((1, 4, 4, 1), np.uint8), matrices, np.int32([0, index])], [output])()
    assert (output == 7).all()


def test_an_output_that_overlaps_the_source_is_refused(context):
    rows = np.arange(24, dtype=np.uint8).reshape(1, 6, 4, 1)
    with pytest.raises(TenonError, match="overlaps input 'src'"):
        tenon.Op("Remap", {}, context).bind(
            [rows[:, :4], grid(range(4), range(4))], [rows[:, 2:]]
        )()
    assert (rows.ravel() == np.arange(24)).all()


@pytest.mark.parametrize("interpolation", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("border", [*BORDERS, "transparent"])
@pytest.mark.parametrize(
    ("image_format", "shape"),
    [("nhwc", (2, 5, 6, 3)), ("nchw", (2, 3, 5, 6)), ("nhwcd4", (2, 5, 2, 6, 4))],
)
@pytest.mark.parametrize("maps", [1, 2])
def test_gradients(interpolation, border, image_format, shape, maps):
    random = np.random.default_rng(0)
    attributes = {"interpolation": interpolation, "border": border, "format": image_format}
    source = random.normal(size=shape).astype(np.float32)
    # Clear of whole and half pixels, where Remap has corners and jumps.
    xy = np.floor(draw_map(random, as_nhwc(source, image_format)[:maps], (7, 8)))
    xy += random.choice(np.float32([0.125, 0.25, 0.375, 0.625, 0.875]), xy.shape)
    xy[0, 0, 0, 0] = np.nan
    zeros = np.zeros_like(tenon.Op("Remap", {"format": image_format}).run(source, xy)[0])
    dy = random.normal(size=zeros.shape).astype(np.float32)

    def weighted(image, points, value):
        op = tenon.Op("Remap", {**attributes, "border_value": [value]})
        return as_nhwc(op.run(image, points, zeros)[0].astype(np.float64) * dy, image_format)

    # Remap is linear in its source, so this gradient is its adjoint.
    (by_source,) = tenon.Op("RemapBackwardData", {**attributes, "size": [5, 6]}).run(xy, dy)
    for probe in random.normal(size=(4, *shape)).astype(np.float32):
        assert np.sum(by_source * probe) == pytest.approx(weighted(probe, xy, 0.0).sum(), abs=1e-4)

    (by_map,) = tenon.Op("RemapBackwardMap", {**attributes, "border_value": [2.0]}).run(
        source, xy, dy
    )
    step = 2.0**-8
    for axis, nudge in enumerate(np.eye(2, dtype=np.float32) * step):
        change = (weighted(source, xy + nudge, 2.0) - weighted(source, xy - nudge, 2.0)).sum(
            axis=-1
        )
        slope = (change if maps == 2 else change.sum(axis=0, keepdims=True)) / (2 * step)
        # The quotient magnifies f32's rounding 128 times, and has a cubic's third derivative in it.
        assert np.abs(by_map[..., axis] - slope).max() < 2e-3
    assert by_map.any() == (interpolation != "nearest")
