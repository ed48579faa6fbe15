load("//tools/cc:rules.bzl", "tenon_cc_test", "tenon_test_library")

tenon_test_library(
    name = "op_case",
    srcs = ["op_case.cc"],
    hdrs = ["op_case.h"],
    visibility = ["//tests/docs:__pkg__"],
    deps = [
        "//core/base",
        "//core/ops",
        "//core/select",
        "//core/tensor",
    ],
)

tenon_cc_test(
    name = "ops_test",
    srcs = glob(["*_test.cc"]),
    deps = [":op_case"],
)
