load("//tools:python_rules.bzl", "tenon_py_test")
load("//tools/cc:rules.bzl", "tenon_cc_test")

tenon_py_test(
    name = "manual_test",
    timeout = "long",
    srcs = ["manual_test.py"],
    data = [
        "//:manual",
        "//bindings/rust:sources",
        "//capi:header_files",
        "//capi:libtenon_a",
        "//tests/packages:outside",
        "//tests/python:tenon",
    ],
    tags = ["unsanitized"],
)

genrule(
    name = "cc_samples",
    srcs = ["//:docs/adding-an-operator.md"],
    outs = [
        "sample_1.inc",
        "sample_2.inc",
    ],
    cmd = "awk '/^```/ { out = /c[+][+]/ ? \"$(@D)/sample_\" ++n \".inc\" : \"\"; next } out { print >out }' $<",
)

tenon_cc_test(
    name = "operator_guide_test",
    srcs = [
        "operator_guide_test.cc",
        ":cc_samples",
    ],
    deps = ["//tests/core/ops:op_case"],
)
