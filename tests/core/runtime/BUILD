load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "runtime_test",
    srcs = glob(["*_test.cc"]) + ["test_runner.h"],
    tags = ["threaded"],
    deps = [
        "//core/runtime",
        "//tests/core/graph:test_graph",
    ],
)
