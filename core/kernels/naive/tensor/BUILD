load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "tensor",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core/kernels/naive:__pkg__",
    ],
    deps = [
        "//core/kernels/naive/common",
        "@tenon_abseil//absl/numeric:int128",
    ],
)
