load("//tools/cc:rules.bzl", "tenon_cc_library")
load(":cpus.bzl", "where_built")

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
    srcs = ["algorithms.cc"] + glob(
        ["*.h"],
        exclude = [
            "algorithms.h",
            "pool_bridge.h",
        ],
    ) + where_built(glob(
        ["*.cc"],
        exclude = CALLBACKS + ["algorithms.cc"],
    )),
    hdrs = ["algorithms.h"],
    implementation_deps = where_built([
        ":callbacks",
        "@tenon_xnnpack//:xnnpack",
    ]),
    visibility = [
        "//core/select:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//core/kernels:algorithm"],
)
