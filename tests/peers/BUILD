load("//tools:python_rules.bzl", "tenon_py_test")

filegroup(
    name = "frames",
    testonly = True,
    srcs = [
        "frames.py",
        "//tests/models:zoo",
    ],
    visibility = ["//tests:__subpackages__"],
)

tenon_py_test(
    name = "frames_test",
    srcs = [
        "aligned_test.py",
        "color_test.py",
        "geometry_test.py",
        "mask_test.py",
        "preprocess_test.py",
        "resize_test.py",
    ],
    data = [":frames"],
)

tenon_py_test(
    name = "warp_test",
    srcs = ["warp_test.py"],
    data = ["//tests/models:zoo"],
)

tenon_py_test(
    name = "layers_test",
    srcs = ["layers_test.py"],
    data = ["//tests/python:tenon"],
)
