load("//tools/cc:rules.bzl", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "test_graph",
    srcs = ["test_graph.cc"],
    hdrs = ["test_graph.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//core/base",
        "//core/graph",
        "//core/ops",
        "//core/runtime",
        "//core/select",
        "//core/tensor",
    ],
)

tenon_cc_test(
    name = "graph_test",
    srcs = glob(["*_test.cc"]),
    deps = [":test_graph"],
)
