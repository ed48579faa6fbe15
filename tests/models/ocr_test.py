"""PP-OCR, as Paddle exported it, on a photographed page."""

import numpy as np

from tests.models import ocr, samples
from tests.models.pair import Pair


def test_detection_finds_the_lines():
    pair, page = Pair(ocr.detector()), samples.photograph("page.png")
    for width, height in [(768, 384), (416, 224)]:
        (probabilities,) = pair.run(ocr.page_inputs(width, height))
        assert probabilities.shape == (1, 1, height, width)
        text = probabilities[0, 0] > 0.5
        assert 0.05 < text.mean() < 0.5
        for _, top, _, bottom in ocr.LINES:
            rows = text[top * height // page.height : bottom * height // page.height]
            assert np.mean(rows.any(axis=0)) > 0.6
    pair.assert_ran_fast_kernels()


def test_recognition_reads_the_lines():
    lines = [
        "Region-based segmentation",
        "Let us first determine markers of the coins and the",
        "background. These markers are pixels that we can label",
    ]
    pair = Pair(ocr.recogniser())
    for count, width in [(1, 480), (3, 851)]:
        (probabilities,) = pair.run(ocr.line_inputs(count, width))
        assert ocr.read(probabilities) == lines[:count]
    pair.assert_ran_fast_kernels()
