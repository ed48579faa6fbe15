load("//tools:python_rules.bzl", "tenon_py_test")

filegroup(
    name = "zoo",
    testonly = True,
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ) + [
        "//tests/models/pytorch:exporter",
        "//tests/python:tenon",
    ],
    visibility = ["//tests:__subpackages__"],
)

# The long timeouts allow for the first run's downloads and builds.
tenon_py_test(
    name = "accuracy_test",
    timeout = "long",
    srcs = ["accuracy_test.py"],
    data = [":zoo"],
)

tenon_py_test(
    name = "published_test",
    timeout = "long",
    srcs = [
        "ocr_test.py",
        "speech_test.py",
    ],
    data = [":zoo"],
)

tenon_py_test(
    name = "quantised_test",
    timeout = "long",
    srcs = ["quantised_test.py"],
    data = [":zoo"],
)

tenon_py_test(
    name = "reproducible_test",
    timeout = "long",
    srcs = ["reproducible_test.py"],
    data = [":zoo"],
)

tenon_py_test(
    name = "command_test",
    timeout = "eternal",
    srcs = [
        "command_test.py",
        "pictures_test.py",
        "vision_test.py",
    ],
    data = [
        ":zoo",
        "//capi/examples:detect_faces",
        "//tests/rust:cargo",
    ],
)

# Manual, because their models are large or need PyTorch. They are in stages of .ci/full.
[
    tenon_py_test(
        name = name,
        timeout = "eternal",
        srcs = [name + ".py"],
        data = [
            ":zoo",
            "//tests/rust:cargo",
        ],
        tags = ["manual"],
    )
    for name in [
        "kokoro_test",
        "optimised_others_test",
        "optimised_test",
    ]
]
