"""One model file in both Tenon and ONNX Runtime."""

from collections.abc import Mapping
from pathlib import Path

from tenon import Array, Context, Model, Runner
from tests.models import compare

# Parts of names, so that the transposed, quantised and fused forms count too.
_HEAVY = (*compare.HEAVY, "Attention")


class Pair:
    """Keeps one runner, so that a test with several input sizes also makes it plan again."""

    def __init__(self, path: Path) -> None:
        self.ours = Runner(Model(path, Context(threads=2)))
        self.theirs = compare.onnx_runtime(path)

    def run(self, inputs: Mapping[str, Array]) -> list[Array]:
        """Tenon's outputs, once they have agreed with ONNX Runtime's."""
        outputs = self.ours.run_list(inputs)
        compare.assert_close(outputs, self.theirs(inputs))
        return outputs

    def assert_ran_fast_kernels(self) -> None:
        heavy = [step for step in self.ours.steps() if any(op in step.op for op in _HEAVY)]
        naive = [f"{step.op} {step.node}" for step in heavy if step.algorithm == "naive"]
        assert heavy
        assert not naive, f"{len(naive)} of {len(heavy)} heavy steps are naive, first {naive[0]}"
