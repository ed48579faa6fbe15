load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "report",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    visibility = [
        "//capi:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core/base",
        "//core/ops",
        "//core/runtime",
        "//core/select",
        "//core/tensor",
        "@tenon_abseil//absl/strings:str_format",
    ],
)
