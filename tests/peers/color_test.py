"""ConvertColor, the filters, Flip and QuarterTurn against OpenCV: rows of docs/images.md."""

import cv2
import numpy as np
import pytest

from tenon import Backend
from tests.peers import frames
from tests.peers.frames import PACKED, YUV

pytestmark = pytest.mark.parametrize(
    "backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"]
)
RGB = np.ascontiguousarray(frames.photograph("astronaut.png")[30:180, 100:402])


def convert(backend, planes, source, to, **settings):
    return frames.run(backend, "ConvertColor", planes, {"from": source, "to": to, **settings})[0][0]


@pytest.mark.parametrize("source", PACKED + YUV)
@pytest.mark.parametrize("to", PACKED)
def test_cvt_color(backend, source, to):
    frame, planes = frames.encode(RGB, source)
    if source in ("rgba", "bgra"):
        frame[..., 3] = RGB[::-1, :, 0]
    ours = convert(backend, planes, source, to, yuv_range="full" if to == "gray" else "limited")
    moves_bytes = (source in YUV) == (to == "gray")
    assert frames.difference(ours, frames.decode(frame, source, to)) <= (0 if moves_bytes else 1)


def test_full_range_is_jpeg(backend):
    _, planes = frames.encode(RGB, "i420")
    y, u, v = (cv2.resize(p[0], RGB.shape[1::-1], interpolation=cv2.INTER_NEAREST) for p in planes)
    theirs = cv2.cvtColor(np.dstack([y, v, u]), cv2.COLOR_YCrCb2RGB)
    assert frames.difference(convert(backend, planes, "i420", "rgb", yuv_range="full"), theirs) <= 1


@pytest.mark.parametrize(
    ("matrix", "yuv_range", "codes"),
    [
        ("bt601", "limited", [(81, 90, 240), (145, 54, 34), (41, 240, 110), (235, 128, 128)]),
        ("bt709", "limited", [(63, 102, 240), (173, 42, 26), (32, 240, 118), (235, 128, 128)]),
        ("bt2020", "limited", [(74, 97, 240), (164, 47, 25), (29, 240, 119), (235, 128, 128)]),
        ("bt709", "full", [(54, 99, 255), (182, 30, 12), (18, 255, 116), (255, 128, 128)]),
    ],
)
def test_colour_bars(backend, matrix, yuv_range, codes):
    """The standards' codes for red, green, blue and white, which are themselves rounded."""
    planes = list(np.array(codes, np.uint8).T.reshape(3, 4, 1, 1, 1))
    settings = {"from": "i420", "to": "rgb", "yuv_matrix": matrix, "yuv_range": yuv_range}
    (ours,) = frames.run(backend, "ConvertColor", planes, settings)
    assert frames.difference(ours, np.vstack([np.eye(3), np.ones(3)]) * 255) <= 1


def test_luma_below_black_is_not_clamped(backend):
    planes = [
        np.full((1, side, side, 1), code, np.uint8) for side, code in ((2, 0), (1, 128), (1, 200))
    ]
    theirs = cv2.cvtColor(np.array([[0, 0], [0, 0], [128, 200]], np.uint8), cv2.COLOR_YUV2RGB_I420)
    assert (convert(backend, planes, "i420", "rgb")[0, 0, 0], theirs[0, 0, 0]) == (96, 115)


@pytest.mark.parametrize("source", PACKED + YUV)
@pytest.mark.parametrize("to", ["bgr", "rgba"])
def test_sixteen_bits(backend, source, to):
    frame, planes = frames.encode(RGB, source)
    if source in ("rgba", "bgra"):
        frame[..., 3] = RGB[::-1, :, 0]
    ours = convert(backend, frames.deepened(planes, source), source, to)
    assert frames.difference(ours, frames.decode(frame, source, to)) <= (source in YUV)


@pytest.mark.parametrize(("yuv_range", "black", "white"), [("limited", 64, 940), ("full", 0, 1023)])
@pytest.mark.parametrize(("source", "bits", "shift"), [("p010", 0, 6), ("nv12", 10, 0)])
def test_ten_bits_keep_their_steps(backend, yuv_range, black, white, source, bits, shift):
    luma = np.arange(black, white + 1, dtype=np.uint16).reshape(1, 1, -1, 1)
    chroma = np.full((1, 1, (luma.size + 1) // 2, 2), 512, np.uint16)
    settings = {"from": source, "bits": bits, "yuv_range": yuv_range, "size": [1, luma.size]}
    ours, _ = frames.run(backend, "Preprocess", [luma << shift, chroma << shift], settings)
    assert frames.difference(ours, np.tile(np.linspace(0, 255, luma.size), 3)) < 1e-3


@pytest.mark.parametrize("source", ["rgb", "bgr", "rgba", "bgra"])
def test_to_yuv(backend, source):
    frame, planes = frames.encode(RGB, source)

    def ours(to, count):
        return frames.run(backend, "ConvertColor", planes, {"from": source, "to": to}, count)

    y, u, v = ours("i420", 3)
    code = getattr(cv2, f"COLOR_{source.upper()}2YUV_I420")
    assert frames.difference(y, cv2.cvtColor(frame, code)[: len(RGB)]) <= 1
    # OpenCV takes the chroma of a square's first pixel, so it is given the squares' means.
    means = cv2.resize(frame, None, fx=0.5, fy=0.5).repeat(2, 0).repeat(2, 1)
    assert frames.difference(np.stack([u, v]), cv2.cvtColor(means, code)[len(RGB) :]) <= 1
    for to, order in (("nv12", [u, v]), ("nv21", [v, u])):
        luma, chroma = ours(to, 2)
        np.testing.assert_array_equal(luma, y)
        np.testing.assert_array_equal(chroma, np.concatenate(order, axis=3))


def test_between_yuv_formats_the_codes_are_kept(backend):
    _, planes = frames.encode(RGB, "nv12")
    _, expected = frames.encode(RGB, "i420")
    for source, given in (("nv12", planes), ("p010", frames.deepened(planes, "nv12"))):
        ours = frames.run(backend, "ConvertColor", given, {"from": source, "to": "i420"}, 3)
        for plane, wanted in zip(ours, expected, strict=True):
            np.testing.assert_array_equal(plane, wanted, strict=True)


def test_padded_rows_are_the_packed_frame(backend):
    _, planes = frames.encode(cv2.resize(RGB, (1920, 1080)), "nv21")
    memory = np.full((1620, 2048), 77, np.uint8)
    padded = [memory[None, :1080, :1920, None], memory[1080:, :1920].reshape(1, 540, 960, 2)]
    padded[0][:], padded[1][:] = planes[:2]
    assert [plane.strides[1] for plane in padded] == [2048, 2048]
    np.testing.assert_array_equal(
        convert(backend, padded, "nv21", "rgb"), convert(backend, planes, "nv21", "rgb")
    )
    settings = {"from": "nv21", "size": [96, 96], "fit": "letterbox"}
    np.testing.assert_array_equal(
        frames.run(backend, "Preprocess", padded, settings)[0],
        frames.run(backend, "Preprocess", planes, settings)[0],
    )


@pytest.mark.parametrize("source", YUV)
def test_odd_sizes_are_a_corner_of_the_even_frame(backend, source):
    _, planes = frames.encode(RGB, source)
    whole = convert(backend, planes, source, "bgr")
    paired = source in ("yuyv", "uyvy")
    planes[0] = planes[0][:, :-1] if paired else planes[0][:, :-1, :-1]
    odd = convert(backend, planes, source, "bgr", odd_width=int(paired))
    np.testing.assert_array_equal(odd, whole[:-1, :-1])


@pytest.mark.parametrize(
    ("size", "sigma"),
    [((3, 3), 0), ((5, 7), 0), ((9, 1), 0), ((15, 15), 0), ((7, 7), 1.5), ((0, 0), 2.0)],
)
@pytest.mark.parametrize("border", ["reflect_101", "reflect", "replicate", "constant"])
def test_gaussian_blur(backend, size, sigma, border):
    settings = {"kernel_shape": size[::-1], "sigma": [float(sigma)], "border": border}
    code = getattr(cv2, f"BORDER_{border.upper()}")
    image = RGB[:60, :90]
    floats = image.astype(np.float32)
    (ours,) = frames.run(backend, "GaussianBlur", [floats[None]], settings)
    assert frames.difference(ours, cv2.GaussianBlur(floats, size, sigma, borderType=code)) < 1e-3
    (ours,) = frames.run(backend, "GaussianBlur", [image[None]], settings)
    # On u8, OpenCV rounds its weights to 8 bits, which only its short fixed kernels survive.
    limit = 0 if max(size) <= 9 and sigma == 0 else 2
    assert frames.difference(ours, cv2.GaussianBlur(image, size, sigma, borderType=code)) <= limit


@pytest.mark.parametrize(
    ("x", "y"), [([-1, 0, 1], [1, 2, 1]), ([0.5, -0.25, 0.5, 0.25], [0.3, 0.7])]
)
@pytest.mark.parametrize("border", ["reflect_101", "reflect", "replicate", "constant"])
def test_sep_filter_2d(backend, x, y, border):
    settings = {"x_weights": x, "y_weights": y, "border": border}
    image, code = RGB[:60, :90], getattr(cv2, f"BORDER_{border.upper()}")
    theirs = cv2.sepFilter2D(image, cv2.CV_32F, np.float32(x), np.float32(y), borderType=code)
    (ours,) = frames.run(backend, "SeparableFilter", [image[None]], {**settings, "dtype": 1})
    assert frames.difference(ours, theirs) < 1e-3
    (ours,) = frames.run(backend, "SeparableFilter", [image[None]], settings)
    assert frames.difference(ours, theirs.clip(0, 255)) <= 0.501


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_flip_and_rotate(backend, channels, dtype):
    image = np.ascontiguousarray(np.dstack([RGB, RGB[::-1]])[..., :channels], dtype)
    for direction, code in (("horizontal", 1), ("vertical", 0), ("both", -1)):
        (ours,) = frames.run(backend, "Flip", [image[None]], {"direction": direction})
        np.testing.assert_array_equal(ours[0], np.atleast_3d(cv2.flip(image, code)))
    turns = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, -1: cv2.ROTATE_90_COUNTERCLOCKWISE}
    for count, code in turns.items():
        (ours,) = frames.run(backend, "QuarterTurn", [image[None]], {"turns": count})
        np.testing.assert_array_equal(ours[0], np.atleast_3d(cv2.rotate(image, code)))
