load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "runtime",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//core:runtime_users"],
    deps = [
        "//core/base",
        "//core/graph",
        "//core/ops",
        "//core/select",
        "//core/tensor",
        "@tenon_abseil//absl/cleanup",
    ],
)
