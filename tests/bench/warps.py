"""Times Remap and the warps against OpenCV, on 1920x1080 frames unless a case says otherwise."""

import functools
from collections.abc import Callable, Mapping
from statistics import geometric_mean

import cv2
import numpy as np

import tenon
from tenon import Array, AttributeValue
from tests.bench import pairs
from tests.models import samples

WIDTH, HEIGHT = 1920, 1080
PEER = f"OpenCV {cv2.__version__}"
FLAGS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}
DTYPES = {"u8": np.uint8, "u16": np.uint16, "f32": np.float32}
# The kinds of pixel that the geometric mean is taken over.
COMMON = ["u8 x1", "u8 x3", "u8 x4", "f32 x1", "f32 x3"]

# Takes the source's width and height, and gives a map or a matrix from output to source.
Geometry = Callable[[int, int], Array]


@functools.cache
def photograph(pixel: str, width: int, height: int) -> Array:
    dtype, channels = pixel.split(" x")
    rgba = cv2.cvtColor(
        cv2.resize(np.array(samples.photograph("astronaut.png")), (width, height)),
        cv2.COLOR_RGB2RGBA,
    )
    return np.ascontiguousarray(rgba[..., : int(channels)], DTYPES[dtype])


def lens(width: int, height: int) -> Array:
    camera = np.array([[0.73 * width, 0, width / 2], [0, 0.73 * width, height / 2], [0, 0, 1]])
    coefficients = np.array([-0.3, 0.1, 0.001, -0.001, 0])
    (xy,) = tenon.Op("UndistortMap", {"size": [height, width]}).run(camera, coefficients)
    return xy.reshape(height, width, 2)


def scattered(width: int, height: int) -> Array:
    points = np.random.default_rng(0).random((height, width, 2)) * [width - 1, height - 1]
    return points.astype(np.float32)


def quarter_turn(width: int, height: int) -> Array:
    x, y = np.meshgrid(np.arange(width), np.arange(height)[::-1], indexing="ij")
    return np.stack([x, y], axis=-1).astype(np.float32)


def rotation(width: int, height: int, degrees: float = 10) -> Array:
    return np.array(cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), np.float32)


def keystone(width: int, height: int) -> Array:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    seen = np.array([[0.1, 0.05], [0.95, -0.02], [1.03, 0.98], [0.02, 0.9]], np.float32)
    size = np.array([width, height], np.float32)
    return np.array(cv2.getPerspectiveTransform(corners * size, seen * size), np.float32)


def case(
    geometry: Geometry,
    pixel: str,
    interpolation: str = "linear",
    *,
    planar: bool = False,
    size: tuple[int, int] = (WIDTH, HEIGHT),
) -> pairs.Case:
    def make(threads: int) -> pairs.Pair:
        where = geometry(*size)
        image = photograph(pixel, *size)
        attributes: dict[str, AttributeValue] = {
            "interpolation": interpolation,
            "border": "constant",
            "format": "nchw" if planar else "nhwc",
        }
        flags = FLAGS[interpolation]
        peer: Callable[..., object]
        if where.ndim == 3:
            name, peer = "Remap", lambda src, dst: cv2.remap(src, where, None, flags, dst)
        else:
            affine = len(where) == 2
            name = "WarpAffine" if affine else "WarpPerspective"
            warp = cv2.warpAffine if affine else cv2.warpPerspective
            attributes["size"] = size[::-1]
            peer = lambda src, dst: warp(src, where, size, dst, flags | cv2.WARP_INVERSE_MAP)  # noqa: E731

        source = np.ascontiguousarray(image.transpose(2, 0, 1)) if planar else image
        op = tenon.Op(name, attributes, tenon.Context(threads=threads))
        (ours,) = op.run(source[None], where[None])
        theirs = np.empty_like(ours[0])
        planes = list(zip(source, theirs, strict=True)) if planar else [(source, theirs)]
        cv2.setNumThreads(threads)
        pair = pairs.Pair(
            op.bind([source[None], where[None]], [ours]),
            lambda: [peer(*plane) for plane in planes],
            PEER,
        )
        pair.peer()
        check(op.step(), ours[0], theirs)
        return pair

    return make


def check(step: tenon.Step, ours: Array, theirs: Array) -> None:
    """Both did the same work, and ours by the fast path. tests/peers has the strict comparisons."""
    apart = np.mean(np.abs(ours.astype(np.float32) - theirs) > 1)
    if apart > 0.01 or not step.algorithm.startswith("simd.") or step.copied_bytes:
        raise RuntimeError(f"{apart:.1%} of the values differ from OpenCV's after {step}")


CASES: Mapping[str, pairs.Case] = {
    **{f"Remap, lens, {pixel}": case(lens, pixel) for pixel in [*COMMON, "u16 x1"]},
    "WarpAffine, 10 degrees, u8 x3": case(rotation, "u8 x3"),
    "WarpAffine, 45 degrees, u8 x3": case(functools.partial(rotation, degrees=45), "u8 x3"),
    "WarpPerspective, u8 x3": case(keystone, "u8 x3"),
    **{
        f"WarpAffine, 10 degrees, {pixel}": case(rotation, pixel)
        for pixel in ["u8 x1", "u16 x1", "f32 x1", "f32 x3"]
    },
    "WarpAffine, nearest, u8 x3": case(rotation, "u8 x3", "nearest"),
    **{
        f"Remap, {interpolation}, {pixel}": case(lens, pixel, interpolation)
        for interpolation in ["nearest", "cubic"]
        for pixel in ["u8 x1", "u8 x3", "f32 x1"]
    },
    "Remap, random map, u8 x3": case(scattered, "u8 x3"),
    "Remap, quarter turn, u8 x3": case(quarter_turn, "u8 x3"),
    "Remap, planar, u8 x3": case(lens, "u8 x3", planar=True),
    "Remap, planar, f32 x3": case(lens, "f32 x3", planar=True),
    "Remap, 32x32, u8 x3": case(lens, "u8 x3", size=(32, 32)),
    "Remap, 320x240, u8 x3": case(lens, "u8 x3", size=(320, 240)),
    "WarpAffine, 32x32, u8 x3": case(rotation, "u8 x3", size=(32, 32)),
    "WarpAffine, 112x112, u8 x3": case(rotation, "u8 x3", size=(112, 112)),
}


def main() -> None:
    timings = pairs.main("//tests/bench:warps", __doc__, CASES)
    names = {f"Remap, lens, {pixel}" for pixel in COMMON}
    for threads in sorted({timing.threads for timing in timings}):
        ratios = [t.speedup for t in timings if t.case in names and t.threads == threads]
        if len(ratios) == len(names):
            print(
                f"\nRemap with a lens map over {', '.join(COMMON)}, threads: {threads}. "
                f"Geometric mean: {geometric_mean(ratios):.2f} times as fast."
            )


if __name__ == "__main__":
    main()
