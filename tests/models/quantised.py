"""The zoo's classifiers, statically quantised by ONNX Runtime's own tool."""

from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime import quantization

from tenon import Array
from tests.models import cache, hub, samples
from tests.models.zoo import CLASSIFIERS

# The activation type that the tool recommends for each form. Weights are int8 in both.
FORMS = {
    "qdq": (quantization.QuantFormat.QDQ, quantization.QuantType.QInt8),
    "qoperator": (quantization.QuantFormat.QOperator, quantization.QuantType.QUInt8),
}


class _Calibration:
    """The photographs in a mirror, so that no test runs on the calibration data."""

    def __init__(self) -> None:
        self._images = iter(samples.imagenet_batch(len(samples.PHOTOGRAPHS))[:, None, ..., ::-1])

    def get_next(self) -> dict[str, Array] | None:
        image = next(self._images, None)
        return None if image is None else {"input": np.ascontiguousarray(image)}


def classifier(name: str, form: str = "qdq", per_channel: bool = True) -> Path:
    source = CLASSIFIERS[name].path()

    def write(path: Path) -> None:
        folded = path.with_name("folded.onnx")
        quantization.quant_pre_process(source, folded, skip_symbolic_shape=True)
        quant_format, activation_type = FORMS[form]
        quantization.quantize_static(
            folded,
            path,
            _Calibration(),
            quant_format=quant_format,
            activation_type=activation_type,
            per_channel=per_channel,
        )

    scales = "per_channel" if per_channel else "per_tensor"
    # The source's folder is named by the hash of its own builders.
    recipe = (Path(__file__), source.parent.name, onnxruntime.__version__)
    return cache.file(f"{name}.{form}.{scales}.onnx", recipe, write)


def minilm() -> Path:
    """Dynamically quantised, as published."""
    return hub.download(hub.MINILM, "onnx/model_quantized.onnx")
