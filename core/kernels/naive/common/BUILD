load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "common",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core/kernels/naive:__subpackages__",
    ],
    deps = [
        "//core/kernels:algorithm",
    ],
)
