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
    implementation_deps = ["@tenon_protozero//:protozero"],
    visibility = ["//core:runtime_users"],
    deps = [
        "//core/base",
        "//core/formats",
        "//core/graph/ir",
        "//core/ops",
        "//core/tensor",
    ],
)
