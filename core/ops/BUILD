load("//tools/cc:rules.bzl", "tenon_cc_library")

# The catalog of every family.
tenon_cc_library(
    name = "ops",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//core:ops_users",
    ],
    deps = [
        "//core/ops/fused",
        "//core/ops/image",
        "//core/ops/nn",
        "//core/ops/quantized",
        "//core/ops/schema",
        "//core/ops/tensor",
    ],
)
