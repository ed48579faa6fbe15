load("//tools/cc:rules.bzl", "tenon_cc_library")

# Highway includes each of these again for every instruction set.
VECTOR_SOURCES = glob(["*_rows.cc"])

cc_library(
    name = "textual",
    textual_hdrs = VECTOR_SOURCES + glob(["*-inl.h"]),
)

tenon_cc_library(
    name = "simd",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*-inl.h",
            "algorithms.h",
            "target.h",
        ],
    ),
    hdrs = [
        "algorithms.h",
        "target.h",
    ],
    implementation_deps = [
        ":textual",
        "@tenon_highway//:highway",
    ],
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//core/kernels:algorithm"],
)
