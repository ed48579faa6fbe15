"""Whether an engine's answer is right, so that its time may count."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tests.bench.engines import Inputs
from tests.models import compare
from tests.python.arrays import Array

QUANTISED_LIMIT = 1.2  # Times the error of ONNX Runtime on the graph as it is written.
# A peer is held to less than Tenon is: to drop one for a near miss would flatter Tenon.
PEER_TOLERANCE = 10 * compare.TOLERANCE
PEER_QUANTISED_LIMIT = 3.0


def _distance(outputs: Sequence[Array], expected: Sequence[Array]) -> float:
    squares = (np.sum((x - y) ** 2) for x, y in zip(outputs, expected, strict=True))
    return float(np.sqrt(sum(squares)))


class Reference:
    def __init__(self, path: Path, inputs: Inputs, float_twin: Path | None = None) -> None:
        self.path, self.inputs = path, inputs
        # This also brings the file into the page cache.
        self._expected = compare.onnx_runtime_outputs(path, inputs)
        self._exact = compare.onnx_runtime_outputs(float_twin, inputs) if float_twin else None

    def fault(self, outputs: Sequence[Array], *, peer: bool) -> str:
        """What is wrong with the outputs, if anything. Comparisons are written to catch NaN."""
        shapes, expected_shapes = ([x.shape for x in side] for side in (outputs, self._expected))
        if shapes != expected_shapes:
            return f"the shapes are {shapes}, not {expected_shapes}"
        if self._exact:
            limit = PEER_QUANTISED_LIMIT if peer else QUANTISED_LIMIT
            ratio = _distance(outputs, self._exact) / _distance(self._expected, self._exact)
            if not ratio <= limit:
                return f"its error against f32 is {ratio:.2f} times the reference's, over {limit}"
            return ""
        tolerance = PEER_TOLERANCE if peer else compare.TOLERANCE
        for index, (actual, expected) in enumerate(zip(outputs, self._expected, strict=True)):
            error = np.abs(actual.astype(np.float64) - expected).max(initial=0)
            limit = tolerance * np.abs(expected).max(initial=0) if expected.dtype.kind == "f" else 0
            if not error <= limit:
                return f"output {index} is off by {error:.2g}, over {limit:.2g}"
        return ""
