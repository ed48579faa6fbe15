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

tenon_py_test(
    name = "control_flow_test",
    srcs = ["control_flow_test.py"],
    data = SUITE,
)

tenon_py_test(
    name = "single_ops_test",
    srcs = ["single_ops_test.py"],
    data = SUITE,
)

tenon_py_test(
    name = "differential_test",
    srcs = ["differential_test.py"],
    data = [
        "random_graph.py",
        "//tests/python:tenon",
    ],
)
