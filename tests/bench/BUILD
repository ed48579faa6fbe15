load("//tools:python_rules.bzl", "tenon_py_binary")

tenon_py_binary(
    name = "models",
    data = [
        "engines.py",
        "models.py",
        "report.py",
        "worker.py",
        "//tests/models:zoo",
    ],
    module = "tests.bench.models",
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
