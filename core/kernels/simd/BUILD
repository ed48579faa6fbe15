load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "simd",
    srcs = glob(["*.cc"]),
    hdrs = ["algorithms.h"],
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//core/kernels:algorithm"],
)
