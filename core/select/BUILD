load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "select",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = [
        "//core/kernels/naive",
        "//core/kernels/simd",
        "//core/kernels/xnnpack",
    ],
    visibility = ["//core:select_users"],
    deps = [
        "//core/base",
        "//core/kernels:algorithm",
        "//core/ops",
        "//core/tensor",
    ],
)
