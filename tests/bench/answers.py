"""Whether an engine's answer is right, so that its time may count."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tenon import Array
from tests.bench.engines import Inputs, precision
from tests.models import compare, kokoro

QUANTISED_LIMIT = 1.2  # Times the error of ONNX Runtime on the graph as it is written.
# A peer is held to less than Tenon is: to drop one for a near miss would flatter Tenon.
PEER_TOLERANCE = 10 * compare.TOLERANCE
PEER_QUANTISED_LIMIT = 3.0
BF16_TOLERANCE = 0.05  # Where both sides are asked for bf16.
LEAST_CORRELATION = 0.95  # Of two spectrograms.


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
        return self._fault_in_values(outputs, peer=peer)

    def _fault_in_values(self, outputs: Sequence[Array], *, peer: bool) -> str:
        if self._exact:
            limit = PEER_QUANTISED_LIMIT if peer else QUANTISED_LIMIT
            ratio = _distance(outputs, self._exact) / _distance(self._expected, self._exact)
            if not ratio <= limit:
                return f"its error against f32 is {ratio:.2f} times the reference's, over {limit}"
            return ""
        tolerance = PEER_TOLERANCE if peer else compare.TOLERANCE
        if precision() == "bf16":
            tolerance = BF16_TOLERANCE
        for index, (actual, expected) in enumerate(zip(outputs, self._expected, strict=True)):
            error = np.abs(actual.astype(np.float64) - expected).max(initial=0)
            limit = tolerance * np.abs(expected).max(initial=0) if expected.dtype.kind == "f" else 0
            if not error <= limit:
                return f"output {index} is off by {error:.2g}, over {limit:.2g}"
        return ""


class Detections(Reference):
    """Boxes, scores and labels. They are sorted by score, where a last place decides near ties."""

    def _fault_in_values(self, outputs: Sequence[Array], *, peer: bool) -> str:
        ours, theirs = np.column_stack(outputs), np.column_stack(self._expected)
        tolerance = PEER_TOLERANCE if peer else compare.TOLERANCE
        limits = tolerance * np.abs(theirs).max(axis=0)
        found = (np.abs(theirs[:, None] - ours) <= limits).all(axis=2).any(axis=1)
        return "" if found.all() else f"it misses {np.sum(~found)} of {len(found)} detections"


class Speech(Reference):
    """Kokoro's waveform is chaotic, so only its spectra can be compared."""

    def _fault_in_values(self, outputs: Sequence[Array], *, peer: bool) -> str:
        spectra = [kokoro.log_spectrogram(side[0]).ravel() for side in (outputs, self._expected)]
        correlation = np.corrcoef(spectra)[0, 1]
        return "" if correlation > LEAST_CORRELATION else f"spectra correlate by {correlation:.2f}"
