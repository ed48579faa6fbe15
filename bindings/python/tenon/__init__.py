"""Runs ONNX models, tensor operators and image functions on the CPU.

outputs = tenon.Model("resnet18.onnx").run({"input": pixels})
"""

from tenon import catalog, geometry, image
from tenon._arrays import Array, Datum, Input, Tensor
from tenon._attributes import AttributeValue
from tenon._cancel import Canceller
from tenon._context import Backend, Context, MemoryUse, isa, version
from tenon._errors import Status, TenonError
from tenon._model import Model
from tenon._op import Op
from tenon._ports import Port
from tenon._reports import Errors, Step, TunedStep, Verification, VerifiedOutput, VerifiedStep
from tenon._runner import Runner

__all__ = [
    "Array",
    "AttributeValue",
    "Backend",
    "Canceller",
    "Context",
    "Datum",
    "Errors",
    "Input",
    "MemoryUse",
    "Model",
    "Op",
    "Port",
    "Runner",
    "Status",
    "Step",
    "TenonError",
    "Tensor",
    "TunedStep",
    "Verification",
    "VerifiedOutput",
    "VerifiedStep",
    "catalog",
    "geometry",
    "image",
    "isa",
    "version",
]
