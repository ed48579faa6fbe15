load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "nn",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core/kernels/naive:__pkg__",
    ],
    deps = [
        "//core/kernels/naive/common",
    ],
)
