load("//tools:python_rules.bzl", "tenon_py_test")

filegroup(
    name = "modules",
    testonly = True,
    srcs = glob(
        ["**/*.py"],
        exclude = ["*_test.py"],
    ) + ["//tests/models:zoo"],
    visibility = ["//tests:__subpackages__"],
)

EXTRA_DATA = {
    "command_test.py": ["//tests/rust:cargo"],
    "operators_test.py": ["//:docs/tflite.md"],
}

[
    tenon_py_test(
        name = file.removesuffix(".py"),
        timeout = "long",
        srcs = [file],
        data = [":modules"] + EXTRA_DATA.get(file, []),
    )
    for file in glob(["*_test.py"])
]
