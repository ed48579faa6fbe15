load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "naive",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core/kernels/naive/image",
        "//core/kernels/naive/nn",
        "//core/kernels/naive/quantized",
        "//core/kernels/naive/tensor",
    ],
)
