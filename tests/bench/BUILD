load("//tools:python_rules.bzl", "tenon_py_binary", "tenon_py_test")
load("//tools/cc:rules.bzl", "tenon_cc_binary")

filegroup(
    name = "comparison",
    testonly = True,
    srcs = [
        "answers.py",
        "architectures.py",
        "chart.py",
        "contest.py",
        "engines.py",
        "idle.py",
        "meters.py",
        "models.py",
        "overhead.py",
        "report.py",
        "shapes.py",
        "speed.py",
        "startup.py",
        "steps.py",
        "stopwatch.py",
        "throughput.py",
        "worker.py",
        "//tests/models:zoo",
    ],
)

tenon_py_binary(
    name = "models",
    data = [":comparison"],
    module = "tests.bench.models",
)

tenon_py_binary(
    name = "architectures",
    data = [":comparison"],
    module = "tests.bench.architectures",
)

tenon_py_binary(
    name = "tflite",
    data = [
        "tflite.py",
        ":comparison",
        "//tests/tflite:modules",
    ],
    module = "tests.bench.tflite",
)

tenon_py_binary(
    name = "web",
    data = [
        "report.py",
        "web.py",
        "//tests/platforms:cross",
    ],
    module = "tests.bench.web",
)

tenon_py_binary(
    name = "language",
    data = [
        "decoders.py",
        "language.py",
        "meters.py",
        "report.py",
        "//tests/models:zoo",
    ],
    module = "tests.bench.language",
)

tenon_py_test(
    name = "contest_test",
    srcs = ["contest_test.py"],
    data = [
        ":comparison",
        "//tests/onnx:modules",
    ],
)

filegroup(
    name = "operator_cases",
    testonly = True,
    srcs = glob(["operator_cases/*.py"]) + [
        "engines.py",
        "meters.py",
        "operators.py",
        "report.py",
        "//tests/models:zoo",
        "//tests/onnx:modules",
    ],
)

tenon_py_binary(
    name = "operators",
    data = [":operator_cases"],
    module = "tests.bench.operators",
)

tenon_py_test(
    name = "operators_test",
    srcs = ["operators_test.py"],
    data = [
        "images.py",
        "masks.py",
        "warps.py",
        ":operator_cases",
    ],
)

filegroup(
    name = "pairs",
    testonly = True,
    srcs = [
        "meters.py",
        "pairs.py",
        "report.py",
        "//tests/python:tenon",
    ],
)

tenon_py_binary(
    name = "warps",
    data = [
        "warps.py",
        ":pairs",
        "//tests/models:zoo",
    ],
    module = "tests.bench.warps",
)

tenon_py_binary(
    name = "images",
    data = [
        "images.py",
        ":pairs",
        "//tests/peers:frames",
    ],
    module = "tests.bench.images",
)

tenon_py_binary(
    name = "masks",
    data = [
        "images.py",
        "masks.py",
        ":pairs",
        "//tests/peers:frames",
    ],
    module = "tests.bench.masks",
)

tenon_cc_binary(
    name = "kernels",
    srcs = [
        "kernel_cases.cc",
        "kernel_cases.h",
        "kernels.cc",
    ],
    deps = [
        "//core/check",
        "//core/ops",
        "//core/select",
        "@tenon_benchmark//:benchmark",
    ],
)

tenon_cc_binary(
    name = "growth",
    srcs = ["growth.cc"],
    deps = [
        "//tests/limits:long_models",
        "@tenon_benchmark//:benchmark",
    ],
)

tenon_cc_binary(
    name = "balance",
    srcs = ["balance.cc"],
    deps = [
        "//core/formats",
        "//core/runtime",
    ],
)
