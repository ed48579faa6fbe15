filegroup(
    name = "package",
    srcs = glob(["tenon/*"]) + ["hatch_build.py"],
    visibility = ["//tests:__subpackages__"],
)
