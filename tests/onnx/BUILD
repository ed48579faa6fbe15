load("//tools:python_rules.bzl", "tenon_py_binary", "tenon_py_test")

filegroup(
    name = "modules",
    testonly = True,
    srcs = glob(
        [
            "*.py",
            "*.txt",
        ],
        exclude = ["*_test.py"],
    ) + ["//tests/python:tenon"],
    visibility = ["//tests:__subpackages__"],
)

EXTRA_DATA = {
    "decoding_test.py": ["//tests/models:zoo"],
    "operator_table_test.py": ["//:docs/operators.md"],
}

[
    tenon_py_test(
        name = file.removesuffix(".py"),
        timeout = "long",
        srcs = [file],
        data = [":modules"] + EXTRA_DATA.get(file, []),
    )
    for file in glob(["*_test.py"])
]

tenon_py_binary(
    name = "update_known_failures",
    data = [":modules"],
    module = "tests.onnx.known_failures",
)

tenon_py_binary(
    name = "update_operator_table",
    data = [
        ":modules",
        "//:docs/operators.md",
    ],
    module = "tests.onnx.operator_table",
)
