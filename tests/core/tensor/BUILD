load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_cc_test(
    name = "tensor_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//core/tensor"],
)
