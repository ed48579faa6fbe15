load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "tflite",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["reader.h"],
    ),
    hdrs = ["reader.h"],
    cold = True,
    visibility = ["//core/formats:__pkg__"],
    deps = [
        "//core/base",
        "//core/formats/common",
        "//core/graph/ir",
        "//core/ops",
        "//core/tensor",
    ],
)
