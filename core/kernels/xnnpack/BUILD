load("//tools/cc:rules.bzl", "tenon_cc_library")

CALLBACKS = [
    "host_features.cc",
    "pool_bridge.cc",
]

# XNNPACK calls these but comes after them on the linker's command line.
tenon_cc_library(
    name = "callbacks",
    srcs = CALLBACKS,
    hdrs = ["pool_bridge.h"],
    deps = [
        "//core/kernels:algorithm",
        "//third_party:cpuinfo",
        "@tenon_pthreadpool//:interface",
    ],
    alwayslink = True,
)

tenon_cc_library(
    name = "xnnpack",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = CALLBACKS + [
            "algorithms.h",
            "pool_bridge.h",
        ],
    ),
    hdrs = ["algorithms.h"],
    implementation_deps = [
        ":callbacks",
        "@tenon_xnnpack//:xnnpack",
    ],
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//core/kernels:algorithm"],
)
