load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "naive",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["algorithms.h"],
    ),
    hdrs = ["algorithms.h"],
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core/base",
        "//core/kernels:algorithm",
        "//core/ops",
        "//core/tensor",
    ],
)
