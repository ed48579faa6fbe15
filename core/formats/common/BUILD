load("//tools/cc:rules.bzl", "tenon_cc_library")

# What the readers of all formats share.
tenon_cc_library(
    name = "common",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//core:graph_users"],
    deps = [
        "//core/base",
        "//core/ops",
        "//core/tensor",
    ],
)
