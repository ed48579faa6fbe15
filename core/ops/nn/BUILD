load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "nn",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core:ops_users",
    ],
    deps = [
        "//core/ops/schema",
        "//core/ops/tensor",
    ],
)
