load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "select_test",
    srcs = glob(["*_test.cc"]),
    tags = ["threaded"],
    deps = [
        "//core/select",
        "//tests/core/graph:test_graph",
    ],
)
