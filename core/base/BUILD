load("//tools/cc:rules.bzl", "tenon_cc_library")

tenon_cc_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//core:tensor_users"],
    deps = [
        "@tenon_abseil//absl/container:inlined_vector",
        "@tenon_abseil//absl/functional:function_ref",
        "@tenon_abseil//absl/status",
        "@tenon_abseil//absl/status:statusor",
        "@tenon_abseil//absl/strings",
    ],
)
