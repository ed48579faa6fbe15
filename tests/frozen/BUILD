load("//tools:python_rules.bzl", "tenon_py_binary", "tenon_py_test")

INTERFACE = [
    "interface.py",
    "interface.txt",
    "//bindings/rust:sources",
    "//tests/python:tenon",
]

tenon_py_test(
    name = "interface_test",
    srcs = ["interface_test.py"],
    data = INTERFACE,
)

tenon_py_binary(
    name = "record",
    data = INTERFACE,
    module = "tests.frozen.interface",
)
