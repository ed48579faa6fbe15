load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "onnx",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["reader.h"],
    ),
    hdrs = ["reader.h"],
    implementation_deps = ["@protozero"],
    visibility = ["//core:runtime_users"],
    deps = [
        "//core/base",
        "//core/graph",
        "//core/ops",
        "//core/tensor",
    ],
)
