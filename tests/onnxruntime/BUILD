load("//tools:python_rules.bzl", "tenon_py_binary", "tenon_py_test")

PROGRAMS = glob(["clients/**"]) + [
    "programs.py",
    "sherpa_client.py",
    "//bindings/rust:sources",
    "//capi:libtenon_a",
    "//tests/models:zoo",
    "//tests/packages:outside",
]

# A stage of .ci/full, since the clients take minutes to compile.
tenon_py_test(
    name = "clients_test",
    timeout = "eternal",
    srcs = ["clients_test.py"],
    data = PROGRAMS + ["tour_models.py"],
    tags = ["manual"],
)

tenon_py_binary(
    name = "speed",
    data = PROGRAMS + ["speed.py"],
    module = "tests.onnxruntime.speed",
)
