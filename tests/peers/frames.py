"""Camera frames, and the settings that match other libraries' resizing, as in docs/images.md."""

from collections.abc import Mapping

import cv2
import numpy as np

import tenon
from tenon import Array, AttributeValue, Backend
from tests.models import samples

Settings = Mapping[str, AttributeValue]

PACKED = ["rgb", "bgr", "gray", "rgba", "bgra"]
YUV = ["nv12", "nv21", "i420", "yuyv", "uyvy"]

NEAREST_CENTRE: Settings = {"mode": "nearest", "nearest_mode": "round_prefer_ceil"}
NEAREST_CORNER: Settings = {
    "mode": "nearest",
    "nearest_mode": "floor",
    "coordinate_transformation_mode": "asymmetric",
}
SMOOTH_LINEAR: Settings = {"mode": "linear", "antialias": 1, "exclude_outside": 1}
SMOOTH_CUBIC: Settings = {**SMOOTH_LINEAR, "mode": "cubic", "cubic_coeff_a": -0.5}

PILLOW: dict[str, Settings] = {
    "NEAREST": NEAREST_CENTRE,
    "BILINEAR": {**SMOOTH_LINEAR, "round_passes": "pillow"},
    "BICUBIC": {**SMOOTH_CUBIC, "round_passes": "pillow"},
    "LANCZOS": {**SMOOTH_LINEAR, "mode": "lanczos3", "round_passes": "pillow"},
}
# By interpolation and antialias.
TORCHVISION: dict[tuple[str, bool], Settings] = {
    ("nearest", False): NEAREST_CORNER,
    ("nearest-exact", False): NEAREST_CENTRE,
    ("bilinear", False): {"mode": "linear"},
    ("bicubic", False): {"mode": "cubic"},
    ("bilinear", True): SMOOTH_LINEAR,
    ("bicubic", True): SMOOTH_CUBIC,
}
OPENCV: dict[str, Settings] = {
    "INTER_NEAREST": NEAREST_CORNER,
    "INTER_LINEAR": {"mode": "linear"},
    "INTER_CUBIC": {"mode": "cubic"},
    "INTER_AREA": {"mode": "area"},
    "INTER_LANCZOS4": {"mode": "lanczos4"},
}


def photograph(name: str) -> Array:
    return np.array(samples.photograph(name))


def run(
    backend: Backend, name: str, inputs: list[Array | None], settings: Settings, outputs: int = 1
) -> list[Array]:
    """Checks that the backend's own algorithm ran, and on the caller's memory."""
    op = tenon.Op(name, settings, tenon.Context(backend=backend))
    results = op.run(*inputs, output_count=2 if name == "Preprocess" else outputs)
    step = op.step()
    if not step.algorithm.startswith(backend.name.lower()) or step.copied_bytes:
        raise AssertionError(step)
    return results


def preprocess(
    backend: Backend, inputs: list[Array | None], source: str = "rgb", **settings: AttributeValue
) -> list[Array]:
    return run(backend, "Preprocess", inputs, {"from": source, "format": "nhwc", **settings})


def resize(backend: Backend, image: Array, size: tuple[int, int], settings: Settings) -> Array:
    """`image` is (height, width, channels), and `size` a width and a height."""
    inputs = [image[None], None, None, np.array(size[::-1], np.int64)]
    return np.asarray(run(backend, "Resize", inputs, {"axes": [1, 2], **settings})[0][0])


def encode(rgb: Array, pixel_format: str) -> tuple[Array, list[Array | None]]:
    """A frame of even sizes as OpenCV takes it, and the same memory as our three inputs."""
    height, width = rgb.shape[:2]
    if pixel_format not in ("nv12", "nv21", "i420"):
        code = f"COLOR_RGB2{'YUV_' * (pixel_format in YUV)}{pixel_format.upper()}"
        frame = rgb if pixel_format == "rgb" else cv2.cvtColor(rgb, getattr(cv2, code))
        return frame, [frame.reshape(1, height, width, -1), None, None]
    frame = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    luma = frame[:height].reshape(1, height, width, 1)
    u, v = frame[height:].reshape(2, 1, height // 2, width // 2, 1)
    if pixel_format == "i420":
        return frame, [luma, u, v]
    chroma = frame[height:].reshape(1, height // 2, width // 2, 2)
    chroma[:] = np.concatenate([u, v] if pixel_format == "nv12" else [v, u], axis=3)
    return frame, [luma, chroma, None]


def deepened(planes: list[Array | None], pixel_format: str) -> list[Array | None]:
    """The same picture in 16 bits, if YUV has limited range."""
    factor = np.uint16(256 if pixel_format in YUV else 257)
    return [None if plane is None else plane * factor for plane in planes]


def conversion_code(pixel_format: str, to: str) -> int:
    if pixel_format in YUV:
        return int(getattr(cv2, f"COLOR_YUV2{to}_{pixel_format}".upper()))
    return int(getattr(cv2, f"COLOR_{pixel_format}2{to}".upper()))


def decode(frame: Array, pixel_format: str, to: str) -> Array:
    """OpenCV's conversion, as (height, width, channels)."""
    if pixel_format != to:
        frame = cv2.cvtColor(frame, conversion_code(pixel_format, to))
    return np.atleast_3d(frame)


def difference(ours: Array, theirs: Array) -> float:
    if ours.size != theirs.size:
        raise AssertionError((ours.shape, theirs.shape))
    return float(np.abs(ours.astype(np.float64) - theirs.reshape(ours.shape)).max())
