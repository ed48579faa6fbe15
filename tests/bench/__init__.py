"""Benchmarks. ONNX Runtime reports its use over the network unless told not to before it loads."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
