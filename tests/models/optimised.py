"""Models as ONNX Runtime's optimisers and quantisers write them.

Each function takes a file and gives another, which is cached, so that they can be chained.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.quantization import matmul_nbits_quantizer as nbits
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_by_fusion

from tenon import Array
from tests.models import cache

_BASIC, _EXTENDED = "ORT_ENABLE_BASIC", "ORT_ENABLE_EXTENDED"


def _derived(source: Path, name: str, write: Callable[[Path], object]) -> Path:
    # A source's path holds its revision, or the hash of its builders.
    recipe = (Path(__file__), str(source), onnxruntime.__version__)
    return cache.file(f"{source.stem}.{name}.onnx", recipe, write)


def _save_session(source: Path, target: Path, level: str, disabled: Iterable[str] = ()) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
    options.optimized_model_filepath = str(target)
    options.intra_op_num_threads = 1
    onnxruntime.InferenceSession(source, options, disabled_optimizers=set(disabled))


def extended(source: Path) -> Path:
    """As a session saves it, at the highest level that does not depend on the CPU."""
    return _derived(source, "extended", lambda path: _save_session(source, path, _EXTENDED))


def _fused(source: Path, scratch: Path, level: str, kind: str, options: FusionOptions) -> Any:
    """The two stages of `optimize_model`, which itself would import PyTorch."""
    in_the_way = ["MatMulScale", "MatMulAdd", "MatmulTranspose", "GemmActivation", "BiasSoftmax"]
    disabled = [f"{name}Fusion" for name in in_the_way if level == _EXTENDED]
    _save_session(source, scratch, level, ["ConstantSharing", *disabled])
    return optimize_by_fusion(onnx.load(scratch), kind, optimization_options=options)


def optimum(source: Path, level: int, kind: str = "bert", **settings: bool) -> Path:
    """The transformer optimiser, set as by optimum's O1 to O4, but always with a CPU's session."""

    def write(target: Path) -> None:
        if level == 1:
            _save_session(source, target, _BASIC, ["ConstantSharing"])
            return
        options = FusionOptions(kind)
        options.enable_embed_layer_norm = False
        options.enable_gelu_approximation = level >= 3
        vars(options).update(settings)
        model = _fused(source, target, _EXTENDED, kind, options)
        if level == 4:
            model.convert_float_to_float16(keep_io_types=True)
        model.save_model_to_file(str(target))

    return _derived(source, ".".join([f"O{level}", *settings]), write)


def transformer(source: Path, kind: str = "bert") -> Path:
    """The transformer optimiser with its own defaults."""

    def write(target: Path) -> None:
        _fused(source, target, _BASIC, kind, FusionOptions(kind)).save_model_to_file(str(target))

    return _derived(source, kind, write)


def halves(source: Path) -> Path:
    """In f16, but for its inputs and outputs."""

    def write(target: Path) -> None:
        onnx.save(convert_float_to_float16(onnx.load(source), keep_io_types=True), target)

    return _derived(source, "f16", write)


# The quantisers cannot infer the dtypes of ONNX Runtime's own operators.
_ASSUME_F32 = {"DefaultTensorType": onnx.TensorProto.FLOAT}


def dynamic(source: Path, weights: str = "QInt8") -> Path:
    def write(target: Path) -> None:
        weight_type = quantization.QuantType[weights]
        quantization.quantize_dynamic(
            source, target, per_channel=True, weight_type=weight_type, extra_options=_ASSUME_F32
        )

    return _derived(source, f"dynamic_{weights}", write)


class _Calibration:
    def __init__(self, batches: Iterable[Mapping[str, Array]]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> Mapping[str, Array] | None:
        return next(self._batches, None)


def static(
    source: Path,
    calibration: Callable[[], Iterable[Mapping[str, Array]]],
    form: str,
    activations: str,
    weights: str,
) -> Path:
    """Only products and convolutions, as quantising a transformer's masks ruins it."""

    def write(target: Path) -> None:
        quantization.quantize_static(
            source,
            target,
            _Calibration(calibration()),
            quant_format=quantization.QuantFormat[form],
            op_types_to_quantize=["Conv", "Gemm", "MatMul"],
            per_channel=True,
            activation_type=quantization.QuantType[activations],
            weight_type=quantization.QuantType[weights],
            extra_options={**_ASSUME_F32, "MatMulConstBOnly": True},
        )

    return _derived(source, f"{form}_{activations}_{weights}", write)


def whole(source: Path, calibration: Callable[[], Iterable[Mapping[str, Array]]]) -> Path:
    """Every operator that the static quantiser knows, in its default form."""

    def write(target: Path) -> None:
        quantization.quantize_static(source, target, _Calibration(calibration()), per_channel=True)

    return _derived(source, "whole", write)


def _save(quantizer: Any, target: Path) -> None:
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


def blocks(source: Path, bits: int = 4, form: str = "QOperator", *, rtn: bool = False) -> Path:
    """MatMulNBits, or in the QDQ form a DequantizeLinear by block."""

    def write(target: Path) -> None:
        quantizer = nbits.MatMulNBitsQuantizer(
            onnx.load(source),
            bits=bits,
            block_size=32,
            quant_format=quantization.QuantFormat[form],
            algo_config=nbits.RTNWeightOnlyQuantConfig() if rtn else None,
        )
        _save(quantizer, target)

    return _derived(source, f"{'rtn' if rtn else form}_{bits}_bits", write)


def bnb4(source: Path, quant_type: int) -> Path:
    return _derived(
        source,
        f"bnb4_{quant_type}",
        lambda target: _save(MatMulBnb4Quantizer(onnx.load(source), quant_type, 64), target),
    )
