"""Resizing, colour conversion, blur, turns and Preprocess against OpenCV and Pillow."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import cv2
import numpy as np
from PIL import Image

import tenon
from tenon import Array
from tests.bench import pairs
from tests.bench.pairs import Case, Pair
from tests.peers import frames

Size = tuple[int, int]
FULL_HD = (1920, 1080)
SMALL = (160, 120)


@cache
def photograph(channels: int = 3, size: Size = FULL_HD, dtype: str = "uint8") -> Array:
    rgb = (
        cv2.resize(frames.photograph("coffee.png"), size, interpolation=cv2.INTER_CUBIC) * 0.8 + 25
    )
    return np.ascontiguousarray(np.dstack([rgb, rgb])[..., :channels], dtype)


def bound(
    threads: int, name: str, inputs: Sequence[Array | None], settings: frames.Settings
) -> tuple[Callable[[], object], Array]:
    """Our side of a pair, and the array that it writes. OpenCV gets the same threads."""
    cv2.setNumThreads(threads)
    op = tenon.Op(name, settings, tenon.Context(threads=threads))
    outputs = op.run(*inputs)
    if not op.step().algorithm.startswith("simd."):
        raise AssertionError(op.step())
    return op.bind(inputs, outputs), outputs[0]


def checked(
    ours: tuple[Callable[[], object], Array],
    peer: Callable[[], object],
    limit: float = 1,
    peer_name: str = "OpenCV",
) -> Pair:
    if (error := frames.difference(ours[1], np.asarray(peer()))) > limit:
        raise AssertionError(f"the answers differ by {error}")
    return Pair(ours[0], peer, peer_name)


def resizing(
    threads: int, image: Array, size: Size, settings: frames.Settings
) -> tuple[Callable[[], object], Array]:
    inputs = [image[None], None, None, np.array(size[::-1], np.int64)]
    return bound(threads, "Resize", inputs, {"axes": [1, 2], **settings})


def resize(mode: str, source: Callable[[], Array], size: Size, threads: int) -> Pair:
    image, name = source(), f"INTER_{mode.upper()}"
    ours = resizing(threads, image, size, frames.OPENCV[name])
    peer = partial(cv2.resize, image, size, ours[1][0].copy(), interpolation=getattr(cv2, name))
    return checked(ours, peer)


def antialias(name: str, size: Size, passes: str, threads: int) -> Pair:
    ours = resizing(threads, photograph(), size, {**frames.PILLOW[name], "round_passes": passes})
    peer = partial(Image.fromarray(photograph()).resize, size, Image.Resampling[name])
    return checked(ours, peer, peer_name="Pillow")


def convert(source: str, to: str, size: Size, threads: int) -> Pair:
    frame, planes = frames.encode(photograph(3, size), source)
    ours = bound(threads, "ConvertColor", planes, {"from": source, "to": to})
    code = frames.conversion_code(source, to)
    return checked(ours, partial(cv2.cvtColor, frame, code, ours[1][0].copy()))


def to_i420(source: str, threads: int) -> Pair:
    frame, planes = frames.encode(photograph(), source)
    cv2.setNumThreads(threads)
    op = tenon.Op("ConvertColor", {"from": source, "to": "i420"}, tenon.Context(threads=threads))
    ours = op.run(*planes, output_count=3)
    code = getattr(cv2, f"COLOR_{source.upper()}2YUV_I420")
    target = cv2.cvtColor(frame, code)
    return checked(
        (op.bind(planes, ours), ours[0]), lambda: cv2.cvtColor(frame, code, target)[: len(frame)]
    )


def from_p010(threads: int) -> Pair:
    """OpenCV has no such format, so it narrows the codes first."""
    frame, planes = frames.encode(photograph(), "nv12")
    ours = bound(
        threads, "ConvertColor", frames.deepened(planes, "nv12"), {"from": "p010", "to": "rgb"}
    )
    deep, narrow, target = frame * np.uint16(256), frame.copy(), ours[1][0].copy()
    return checked(
        ours,
        lambda: cv2.cvtColor(
            cv2.convertScaleAbs(deep, narrow, 1 / 256), cv2.COLOR_YUV2RGB_NV12, target
        ),
    )


def sobel(threads: int) -> Pair:
    image, x, y = photograph(1), [-1.0, 0, 1], [1.0, 2, 1]
    ours = bound(
        threads, "SeparableFilter", [image[None]], {"x_weights": x, "y_weights": y, "dtype": 1}
    )
    return checked(
        ours,
        partial(cv2.sepFilter2D, image, cv2.CV_32F, np.array(x), np.array(y), ours[1][0].copy()),
        0,
    )


def faces(source: str, threads: int) -> Pair:
    """Eight tilted crops of 112x112, as f32 planes."""
    frame, planes = frames.encode(photograph(), source)
    matrices = np.array(
        [[[1.4, -0.5, 200 + 180 * i], [0.5, 1.4, 100 * i]] for i in range(8)], np.float32
    )
    settings: frames.Settings = {
        "from": source,
        "size": [112, 112],
        "origin": "centres",
        "scale": 1 / 255,
    }
    ours = bound(threads, "Preprocess", [*planes, None, None, matrices], settings)
    bgr, flags = photograph().copy(), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP

    def chain() -> Array:
        image = (
            frame
            if source == "bgr"
            else cv2.cvtColor(frame, frames.conversion_code(source, "bgr"), bgr)
        )
        crops = [cv2.warpAffine(image, matrix, (112, 112), flags=flags) for matrix in matrices]
        return cv2.dnn.blobFromImages(crops, 1 / 255, swapRB=True)

    return checked(ours, chain, 2 / 255)


def turned(threads: int) -> Pair:
    frame, planes = frames.encode(photograph(), "nv12")
    ours = bound(threads, "Preprocess", planes, {"from": "nv12", "size": [640, 360], "turns": 1})
    rgb = photograph().copy()

    def chain() -> Array:
        small = cv2.resize(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, rgb), (640, 360))
        return cv2.dnn.blobFromImage(cv2.rotate(small, cv2.ROTATE_90_CLOCKWISE))

    return checked(ours, chain, 2)


def blur(taps: int, source: Callable[[], Array], threads: int) -> Pair:
    image = source()
    ours = bound(threads, "GaussianBlur", [image[None]], {"kernel_shape": [taps]})
    return checked(ours, partial(cv2.GaussianBlur, image, (taps, taps), 0, image.copy()), 2)


def reorient(name: str, source: Callable[[], Array], threads: int) -> Pair:
    image = source()
    ours = bound(threads, name, [image[None]], {})
    peer, code = (cv2.flip, 1) if name == "Flip" else (cv2.rotate, cv2.ROTATE_90_CLOCKWISE)
    return checked(ours, partial(peer, image, code, ours[1][0].copy()), 0)


def letterbox(source: str, size: Size, threads: int, *, undistort: bool = False) -> Pair:
    """To 640x640 f32. The chain reuses its buffers, and ends in OpenCV's quickest way to planes."""
    frame, planes = frames.encode(photograph(3, size), source)
    width, height = size
    points = None
    if undistort:
        camera = np.array([[width * 0.8, 0, width / 2], [0, width * 0.8, height / 2], [0, 0, 1]])
        lens = np.array([-0.3, 0.1, 0, 0])
        points = cv2.initUndistortRectifyMap(camera, lens, np.eye(3), camera, size, cv2.CV_32FC2)[0]
    settings: frames.Settings = {"from": source, "size": [640, 640], "fit": "letterbox"}
    inputs = [*planes, None, None if points is None else points[None]]
    ours = bound(
        threads, "Preprocess", inputs, {**settings, "pad_value": [114.0], "scale": [1 / 255]}
    )

    rows = round(640 * height / width)
    rgb, flat = np.empty((2, height, width, 3), np.uint8)
    boxed, tensor = np.full((640, 640, 3), 114, np.uint8), np.empty((3, 640, 640), np.float32)
    content, split = boxed[(640 - rows) // 2 :][:rows], list(np.empty((3, 640, 640), np.uint8))

    def chain() -> Array:
        image = frame
        if source != "bgr":
            image = cv2.cvtColor(frame, frames.conversion_code(source, "bgr"), rgb)
        if points is not None:
            image = cv2.remap(image, points, None, cv2.INTER_LINEAR, flat)
        cv2.resize(image, (640, rows), content)
        for plane, channel in zip(cv2.split(boxed, split), tensor[::-1], strict=True):
            np.multiply(plane, np.float32(1 / 255), out=channel)
        return tensor

    return checked(ours, chain, 2 / 255)


def cases() -> dict[str, Case]:
    images: dict[str, Callable[[], Array]] = {
        "u8 x1": partial(photograph, 1),
        "u8 x3": photograph,
        "u8 x4": partial(photograph, 4),
        "f32 x3": partial(photograph, 3, FULL_HD, "float32"),
        "160x120 u8 x3": partial(photograph, 3, SMALL),
    }
    table: dict[str, Case] = {
        "NV12 to 640x640 tensor": partial(letterbox, "nv12", FULL_HD),
        "2048x1080 NV12 to 640x640 tensor": partial(letterbox, "nv12", (2048, 1080)),
        "BGR to 640x640 tensor": partial(letterbox, "bgr", FULL_HD),
        "NV12, undistorted, to 640x640 tensor": partial(letterbox, "nv12", FULL_HD, undistort=True),
        "NV12, turned, to 360x640 tensor": turned,
        "NV12 to 8 aligned faces": partial(faces, "nv12"),
        "BGR to 8 aligned faces": partial(faces, "bgr"),
    }
    for name, size in (
        ("BILINEAR", (640, 360)),
        ("BILINEAR", (224, 224)),
        ("BICUBIC", (224, 224)),
        ("LANCZOS", (224, 224)),
    ):
        for passes in ("none", "pillow"):
            title = f"Antialiased {name.lower()} to {size[0]}x{size[1]}, round_passes={passes}"
            table[title] = partial(antialias, name, size, passes)
    for label, source in images.items():
        sizes = [(64, 48)] if label.startswith("160") else [(224, 224), (960, 540), (1280, 720)]
        resizes = [("linear", size) for size in sizes]
        resizes += [(mode, sizes[-1]) for mode in ("nearest", "cubic", "area", "lanczos4")]
        for mode, size in resizes + [("linear", (2560, 1440))] * (label == "u8 x3"):
            table[f"Resize {label}, {mode}, to {size[0]}x{size[1]}"] = partial(
                resize, mode, source, size
            )
        for taps in (3, 15) if label == "u8 x3" else (3,):
            table[f"GaussianBlur {label}, {taps}x{taps}"] = partial(blur, taps, source)
        for name in ("Flip", "QuarterTurn"):
            table[f"{name} {label}"] = partial(reorient, name, source)
    for pair in (
        "nv12 rgb",
        "i420 bgra",
        "yuyv rgb",
        "uyvy rgb",
        "bgr rgb",
        "rgba rgb",
        "rgb gray",
        "gray rgb",
    ):
        old, new = pair.split()
        table[f"ConvertColor {old} to {new}"] = partial(convert, old, new, FULL_HD)
    table["ConvertColor 160x120 nv12 to rgb"] = partial(convert, "nv12", "rgb", SMALL)
    table["ConvertColor p010 to rgb"] = from_p010
    table["ConvertColor bgr to i420"] = partial(to_i420, "bgr")
    table["SeparableFilter u8 x1 to f32, 3x3"] = sobel
    return table


if __name__ == "__main__":
    pairs.main("//tests/bench:images", __doc__, cases(), rounds=3)
