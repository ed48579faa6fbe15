"""Other kinds of model through ONNX Runtime's optimisers: decoders, speech and text recognition."""

import onnx
import pytest

from tests.models import language, ocr, optimised, speech
from tests.models.pair import Pair

PROMPT = "The ferry to the island leaves"


def own_operators(path):
    def within(graph):
        for node in graph.node:
            yield from [node.op_type] if node.domain or "Simplified" in node.op_type else []
            for attribute in node.attribute:
                yield from within(attribute.g)

    return set(within(onnx.load(path).graph))


@pytest.mark.parametrize("tool", ["extended", "transformer"])
@pytest.mark.parametrize("name", language.DECODERS_ALONE)
def test_an_optimised_decoder_gives_the_same_logits(name, tool):
    source = language.exported(name)
    path = (
        optimised.extended(source) if tool == "extended" else optimised.transformer(source, "gpt2")
    )
    assert own_operators(path)
    pair = Pair(path)
    language.decode(pair.run, language.empty_cache(source), language.encode(name, PROMPT), 3)
    pair.assert_ran_fast_kernels()


@pytest.mark.parametrize(
    ("source", "inputs"),
    [
        (ocr.detector, lambda: ocr.page_inputs(384, 192)),
        (ocr.recogniser, lambda: ocr.line_inputs(2, 320)),
        (speech.piper, lambda: speech.piper_inputs(1)),
        (speech.silero, lambda: speech.silero_inputs(speech.silero_chunks(1, 16000)[30], 16000)),
    ],
    ids=["detector", "recogniser", "piper", "silero"],
)
def test_an_optimised_published_model_agrees(source, inputs):
    path = optimised.extended(source())
    assert own_operators(path)
    Pair(path).run(inputs())
