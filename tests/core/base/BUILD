load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "base_test",
    srcs = glob(["*_test.cc"]),
    tags = ["threaded"],
    deps = ["//core/base"],
)
