load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "os",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core:tensor_users",
        "//core/base:__pkg__",
    ],
    deps = [
        "//core/base:foundation",
    ],
)
