load("//tools/cc:rules.bzl", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "writer",
    srcs = ["writer.cc"],
    hdrs = ["writer.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//tests/core/graph:test_graph",
        "@tenon_protozero//:protozero",
    ],
)

tenon_cc_test(
    name = "onnx_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":writer",
        "//core/formats",
    ],
)
