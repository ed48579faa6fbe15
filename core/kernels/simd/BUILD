load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "simd",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    implementation_deps = [
        "//core/kernels/simd/attention",
        "//core/kernels/simd/conv",
        "//core/kernels/simd/elementwise",
        "//core/kernels/simd/image",
        "//core/kernels/simd/movement",
        "//core/kernels/simd/ordering",
        "//core/kernels/simd/product",
        "//core/kernels/simd/recurrent",
        "//core/kernels/simd/reduce",
        "//core/kernels/simd/sampling",
        "//core/kernels/simd/signal",
    ],
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core/kernels:algorithm",
    ],
)
