load("//tools:python_rules.bzl", "tenon_py_binary", "tenon_py_test")
load("//tools/cc:rules.bzl", "TEST_COPTS")

filegroup(
    name = "comparison",
    testonly = True,
    srcs = [
        "answers.py",
        "chart.py",
        "contest.py",
        "engines.py",
        "idle.py",
        "models.py",
        "overhead.py",
        "report.py",
        "shapes.py",
        "speed.py",
        "startup.py",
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

tenon_py_test(
    name = "contest_test",
    srcs = ["contest_test.py"],
    data = [":comparison"],
)

filegroup(
    name = "pairs",
    testonly = True,
    srcs = [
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

cc_binary(
    name = "kernels",
    testonly = True,
    srcs = [
        "kernel_cases.cc",
        "kernel_cases.h",
        "kernels.cc",
    ],
    copts = TEST_COPTS,
    deps = [
        "//core/check",
        "//core/ops",
        "//core/select",
        "@com_github_google_benchmark//:benchmark",
    ],
)
