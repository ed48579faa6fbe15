load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "runtime_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    tags = ["threaded"],
    deps = [
        "//core/runtime",
        "//tests/core/graph:test_graph",
    ],
)
