# All that Cargo reads, so that no test that runs it can be stale.
filegroup(
    name = "cargo",
    testonly = True,
    srcs = [
        "cargo.sh",
        "//bindings/rust:sources",
        "//capi:libtenon_a",
        "//tools:cache_dir.sh",
        "//tools:cargo",
    ] + select({
        "//tools/toolchains:asan": ["@tenon_clang//:runtime/%s.a" % name for name in [
            "asan",
            "asan_cxx",
            "asan_static",
        ]],
        "//conditions:default": [],
    }),
    visibility = ["//tests:__subpackages__"],
)

# The tests themselves are in each crate's tests/ folder and doc comments.
sh_test(
    name = "cargo_test",
    timeout = "eternal",
    srcs = ["cargo.sh"],
    args = [
        "test",
        "--no-fail-fast",
    ],
    data = [":cargo"],
    local = True,
    tags = [
        "cpu:2",
        "unemulated",
    ],
)
