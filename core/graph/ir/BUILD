load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "ir",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    visibility = [
        "//core:graph_users",
    ],
    deps = [
        "//core/ops",
    ],
)
