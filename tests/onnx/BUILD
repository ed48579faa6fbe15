load("//tools:python_rules.bzl", "tenon_py_binary", "tenon_py_test")

SUITE = [
    "cases.py",
    "known_failures.py",
    "known_failures.txt",
    "//tests/python:tenon",
]

tenon_py_test(
    name = "suite_test",
    srcs = ["suite_test.py"],
    data = SUITE,
)

tenon_py_binary(
    name = "update_known_failures",
    data = SUITE,
    module = "tests.onnx.known_failures",
)

[
    tenon_py_test(
        name = name,
        srcs = [name + ".py"],
        data = SUITE + ["graphs.py"],
    )
    for name in [
        "control_flow_test",
        "pitfalls_test",
        "quantised_test",
        "random_test",
        "runner_controls_test",
        "single_ops_test",
        "storage_test",
    ]
]

TABLE = [
    "operator_table.py",
    "//:docs/operators.md",
    "//tests/python:tenon",
]

tenon_py_test(
    name = "operator_table_test",
    srcs = ["operator_table_test.py"],
    data = TABLE,
)

tenon_py_binary(
    name = "update_operator_table",
    data = TABLE,
    module = "tests.onnx.operator_table",
)

tenon_py_test(
    name = "differential_test",
    srcs = ["differential_test.py"],
    data = [
        "random_graph.py",
        "//tests/python:tenon",
    ],
)

filegroup(
    name = "small_models",
    testonly = True,
    srcs = SUITE + [
        "random_graph.py",
        "small_models.py",
    ],
    visibility = ["//tests:__subpackages__"],
)
