load("//tools/cc:rules.bzl", "tenon_cc_library")

# These go through every weight, and are called only by optimize.cc and each other.
ON_WEIGHTS = [
    "block_weights.cc",
    "expand_block_weights.cc",
    "fold_into_conv.cc",
    "fuse_quantized.cc",
    "optimize.cc",
    "tie_embeddings.cc",
]

tenon_cc_library(
    name = "passes",
    srcs = ON_WEIGHTS,
    visibility = [
        "//core:graph_users",
    ],
    deps = [":on_nodes"],
)

tenon_cc_library(
    name = "on_nodes",
    srcs = glob(
        ["*.cc"],
        exclude = ON_WEIGHTS,
    ),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//core/graph/ir",
    ],
)
