load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "algorithm",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//core:algorithm_users"],
    deps = [
        "//core/base",
        "//core/ops",
        "//core/tensor",
    ],
)
