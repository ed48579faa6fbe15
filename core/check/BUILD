load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "check",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    visibility = [
        "//capi:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core/base",
        "//core/graph",
        "//core/kernels:algorithm",
        "//core/ops",
        "//core/runtime",
        "//core/select",
        "//core/tensor",
    ],
)
