package(default_visibility = ["//visibility:public"])

platform(
    name = "linux_aarch64",
    constraint_values = [
        "@platforms//cpu:aarch64",
        "@platforms//os:linux",
    ],
)

config_setting(
    name = "clang",
    define_values = {"tenon_toolchain": "clang"},
)

config_setting(
    name = "asan",
    define_values = {"tenon_sanitizer": "address"},
)

# No platform has it. The one in @platforms would need another download.
constraint_setting(name = "fitness")

constraint_value(
    name = "incompatible",
    constraint_setting = ":fitness",
)

sh_binary(
    name = "emulate",
    srcs = ["emulate.sh"],
)

filegroup(
    name = "build_files",
    srcs = glob(["**"]),
    visibility = ["//:__pkg__"],
)
