load("//tools/cc:rules.bzl", "tenon_cc_library")

FOUNDATION = [
    "arithmetic.h",
    "interrupt.cc",
    "interrupt.h",
    "status.cc",
    "status.h",
]

# What //core/base/os needs. The rest of this package needs that in turn.
tenon_cc_library(
    name = "foundation",
    srcs = [file for file in FOUNDATION if file.endswith(".cc")],
    hdrs = [file for file in FOUNDATION if file.endswith(".h")],
    visibility = ["//core/base/os:__pkg__"],
    deps = [
        "@tenon_abseil//absl/container:inlined_vector",
        "@tenon_abseil//absl/functional:function_ref",
        "@tenon_abseil//absl/status",
        "@tenon_abseil//absl/status:statusor",
        "@tenon_abseil//absl/strings",
    ],
)

tenon_cc_library(
    name = "base",
    srcs = glob(
        ["*.cc"],
        exclude = FOUNDATION,
    ),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//core:tensor_users"],
    deps = [
        ":foundation",
        "//core/base/os",
    ],
)
