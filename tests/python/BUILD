load("//tools:python_rules.bzl", "tenon_py_test")

# The Python package and its library, for all tests and benchmarks.
filegroup(
    name = "tenon",
    testonly = True,
    srcs = [
        "//bindings/python:package",
        "//capi:libtenon_so",
    ],
    visibility = ["//tests:__subpackages__"],
)

filegroup(
    name = "portable_tests",
    testonly = True,
    srcs = [
        "model_test.py",
        "signal_test.py",
    ],
    visibility = ["//tests/packages:__pkg__"],
)

[
    tenon_py_test(
        name = name,
        srcs = [name + ".py"],
        data = [":tenon"],
    )
    for name in [
        "exchange_test",
        "image_test",
        "model_test",
        "op_test",
        "remap_test",
        "signal_test",
    ]
]

tenon_py_test(
    name = "structs_test",
    srcs = ["structs_test.py"],
    data = [
        ":tenon",
        "//capi:header_files",
    ],
)
