load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "onnx_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//core/onnx",
        "//tests/core/graph:test_graph",
        "@protozero",
    ],
)
