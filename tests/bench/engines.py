"""The engines that are compared. To add a peer, write its class and list it at the end.

A peer is imported only when its class is made, so a process holds no engine but its own.
"""

import functools
import importlib.metadata
import importlib.util
import os
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

import tenon
from tenon import Array
from tests.models import cache

Inputs: TypeAlias = Mapping[str, Array]

PRECISION_VARIABLE = "TENON_BENCH_PRECISION"  # It reaches each engine's own process.


def precision() -> str:
    return os.environ.get(PRECISION_VARIABLE, "f32")


@dataclass(frozen=True)
class Setup:
    path: Path
    inputs: Inputs
    threads: int  # For each stream.
    streams: int = 1  # Callers that run the one model at the same time.
    shapes_vary: bool = False


@dataclass(frozen=True)
class Bound:
    run: Callable[[], object]  # What is timed.
    outputs: Callable[[], list[Array]]  # Runs once more, for a check of the answer.
    algorithms: Callable[[], set[str]] = set  # Only Tenon names them.


# Does all the work on the inputs that the engine lets a caller do before a run.
Stream: TypeAlias = Callable[[Inputs], Bound]


class Engine(Protocol):
    """Making one loads its libraries, which counts towards neither load time nor memory."""

    def load(self, setup: Setup) -> list[Stream]: ...


class Tenon:
    def __init__(self, *, reproducible: bool = False) -> None:
        tenon.isa()
        self._reproducible = reproducible

    def load(self, setup: Setup) -> list[Stream]:
        context = tenon.Context(
            threads=setup.threads,
            reproducible=self._reproducible,
            precision="bf16" if precision() == "bf16" else "full",
        )
        model = tenon.Model(setup.path, context)
        return [functools.partial(self._bind, tenon.Runner(model)) for _ in range(setup.streams)]

    @staticmethod
    def _bind(runner: tenon.Runner, inputs: Inputs) -> Bound:
        return Bound(
            runner.bind(inputs),
            lambda: runner.run_list(inputs),
            lambda: {step.algorithm for step in runner.steps()},
        )


class OnnxRuntime:
    def __init__(self) -> None:
        self._api = importlib.import_module("onnxruntime")

    def load(self, setup: Setup) -> list[Stream]:
        options = self._api.SessionOptions()
        options.intra_op_num_threads = setup.threads
        options.log_severity_level = 3  # Errors only.
        session = self._api.InferenceSession(setup.path, options, ["CPUExecutionProvider"])
        names = [output.name for output in session.get_outputs()]

        def bind(inputs: Inputs) -> Bound:
            binding = session.io_binding()
            for name, x in inputs.items():
                binding.bind_cpu_input(name, x)
            for name in names:
                binding.bind_output(name)
            run = functools.partial(session.run_with_iobinding, binding)

            def outputs() -> list[Array]:
                run()
                return list(binding.copy_outputs_to_cpu())

            return Bound(run, outputs)

        return [bind] * setup.streams  # A session takes concurrent calls.


class OpenVino:
    def __init__(self) -> None:
        if importlib.util.find_spec("openvino_telemetry"):
            raise RuntimeError("uninstall openvino-telemetry, which reports each import")
        self._api = importlib.import_module("openvino")
        self._core = self._api.Core()
        self._core.get_versions("CPU")  # Loads the plugin.

    def load(self, setup: Setup) -> list[Stream]:
        model = self._core.read_model(setup.path)
        if not setup.shapes_vary:  # It is fastest when it compiles for one shape.
            model.reshape({name: list(x.shape) for name, x in setup.inputs.items()})
        settings = {
            "INFERENCE_PRECISION_HINT": precision(),
            "INFERENCE_NUM_THREADS": setup.threads * setup.streams,
            "NUM_STREAMS": str(setup.streams),
        }
        compiled = self._core.compile_model(model, "CPU", settings)
        requests = [compiled.create_infer_request() for _ in range(setup.streams)]
        return [functools.partial(self._bind, request) for request in requests]

    def _bind(self, request: Any, inputs: Inputs) -> Bound:
        for name, x in inputs.items():
            request.set_tensor(name, self._api.Tensor(x))
        return Bound(
            functools.partial(request.infer, share_outputs=True),
            lambda: list(request.infer().to_tuple()),
        )


class Ncnn:
    """For models of one f32 image. Its load includes converting the file, the first time."""

    def __init__(self) -> None:
        self._api = importlib.import_module("ncnn")

    @staticmethod
    def _converted(path: Path, shape: str) -> Path:
        """The folder of the graph and its weights."""
        pnnx = importlib.metadata.distribution("pnnx")  # Importing it would import PyTorch.

        def write(folder: Path) -> None:
            folder.mkdir()
            (folder / "model.onnx").symlink_to(path.resolve())
            command = [str(pnnx.locate_file("pnnx/pnnx")), "model.onnx", f"inputshape={shape}"]
            subprocess.run([*command, "fp16=0"], cwd=folder, check=True, capture_output=True)
            for file in folder.iterdir():
                if ".ncnn." not in file.name:
                    file.unlink()

        return cache.file(f"{path.stem}.ncnn", (path, shape, pnnx.version), write)

    def load(self, setup: Setup) -> list[Stream]:
        (image,) = setup.inputs.values()
        folder = self._converted(setup.path, str(list(image.shape)).replace(" ", ""))
        net = self._api.Net()
        net.opt.num_threads = setup.threads
        for option in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"):
            setattr(net.opt, f"use_{option}", False)
        graph, weights = (str(folder / f"model.ncnn.{kind}") for kind in ("param", "bin"))
        if net.load_param(graph) or net.load_model(weights):
            raise RuntimeError(f"ncnn cannot load {graph}")
        return [functools.partial(self._bind, net)] * setup.streams

    def _bind(self, net: Any, inputs: Inputs) -> Bound:
        (image,) = inputs.values()
        sample = self._api.Mat(image[0]).clone()  # It has no batch axis.

        def run() -> Any:
            with net.create_extractor() as extractor:
                extractor.input("in0", sample)
                status, output = extractor.extract("out0")
            if status:
                raise RuntimeError(f"ncnn failed with status {status}")
            return output

        return Bound(run, lambda: [np.array(run())[None]])


class LiteRT:
    """For .tflite files, with its XNNPACK delegate."""

    def __init__(self) -> None:
        self._api = importlib.import_module("tests.tflite.litert")

    def load(self, setup: Setup) -> list[Stream]:
        def stream() -> Stream:
            peer = self._api.LiteRT(setup.path, self._api.WITH_XNNPACK, setup.threads)
            return functools.partial(self._bind, peer)

        return [stream() for _ in range(setup.streams)]

    @staticmethod
    def _bind(peer: Any, inputs: Inputs) -> Bound:
        peer.feed(inputs)
        return Bound(peer.interpreter.invoke, lambda: peer.run(inputs))


TENON = "Tenon"
REPRODUCIBLE = "Tenon reproducible"
ONNX_RUNTIME = "ONNX Runtime"
OPENVINO = "OpenVINO"
NCNN = "ncnn"
LITERT = "LiteRT"
# With their packages' names.
PEERS = {ONNX_RUNTIME: "onnxruntime", OPENVINO: "openvino", NCNN: "ncnn", LITERT: "ai-edge-litert"}
GENERAL_PEERS = (ONNX_RUNTIME, OPENVINO)  # Those that are given every model.
ENGINES: dict[str, Callable[[], Engine]] = {
    TENON: Tenon,
    REPRODUCIBLE: functools.partial(Tenon, reproducible=True),
    ONNX_RUNTIME: OnnxRuntime,
    OPENVINO: OpenVino,
    NCNN: Ncnn,
    LITERT: LiteRT,
}
