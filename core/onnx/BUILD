load("//tools/cc:rules.bzl", "tenon_cc_library")

PUBLIC_HEADERS = [
    "metadata.h",
    "reader.h",
    "resolver.h",
]

tenon_cc_library(
    name = "onnx",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS,
    ),
    hdrs = PUBLIC_HEADERS,
    implementation_deps = ["@tenon_protozero//:protozero"],
    visibility = ["//core:runtime_users"],
    deps = [
        "//core/base",
        "//core/graph",
        "//core/ops",
        "//core/tensor",
    ],
)
