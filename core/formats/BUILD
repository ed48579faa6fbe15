load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "formats",
    srcs = ["reader.cc"],
    hdrs = ["reader.h"],
    cold = True,
    implementation_deps = [
        "//core/formats/onnx",
        "//core/formats/tflite",
    ],
    visibility = ["//core:runtime_users"],
    deps = [
        "//core/formats/common",
        "//core/graph/ir",
    ],
)
