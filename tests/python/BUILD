load("//tools:python_rules.bzl", "tenon_py_test")

# The library as Python tests and benchmarks see it. Not a supported binding.
filegroup(
    name = "tenon",
    testonly = True,
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ) + ["//capi:libtenon_so"],
    visibility = ["//tests:__subpackages__"],
)

tenon_py_test(
    name = "op_test",
    srcs = ["op_test.py"],
    data = [":tenon"],
)

tenon_py_test(
    name = "remap_test",
    srcs = ["remap_test.py"],
    data = [":tenon"],
)

tenon_py_test(
    name = "exchange_test",
    srcs = ["exchange_test.py"],
    data = [":tenon"],
)
