load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "passes",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core:graph_users",
    ],
    deps = [
        "//core/graph/ir",
    ],
)
