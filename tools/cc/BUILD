load(":precompiled_header.bzl", "precompiled_header")
load(":rules.bzl", "COLD_COPTS", "LIBRARY_COPTS", "TEST_COPTS")

package(default_visibility = ["//:__subpackages__"])

# Sources still include what they use. tools/lint precompiles this list too.
COMMON_HEADERS = [
    "algorithm",
    "any",
    "array",
    "atomic",
    "cmath",
    "functional",
    "map",
    "memory",
    "mutex",
    "numeric",
    "optional",
    "span",
    "string",
    "variant",
    "vector",
    "absl/container/inlined_vector.h",
    "absl/functional/function_ref.h",
    "absl/status/statusor.h",
    "absl/strings/str_cat.h",
    "absl/strings/str_join.h",
]

ABSEIL = [
    "@tenon_abseil//absl/container:inlined_vector",
    "@tenon_abseil//absl/functional:function_ref",
    "@tenon_abseil//absl/status:statusor",
    "@tenon_abseil//absl/strings",
]

precompiled_header(
    name = "library_prelude",
    copts = LIBRARY_COPTS,
    includes = COMMON_HEADERS,
    deps = ABSEIL,
)

precompiled_header(
    name = "cold_prelude",
    copts = COLD_COPTS,
    includes = COMMON_HEADERS,
    deps = ABSEIL,
)

precompiled_header(
    name = "test_prelude",
    testonly = True,
    copts = TEST_COPTS,
    includes = COMMON_HEADERS + [
        "gmock/gmock.h",
        "random",
        "thread",
    ],
    deps = ABSEIL + ["@tenon_googletest//:gtest"],
)

exports_files(["seal.sh"])

filegroup(
    name = "build_files",
    srcs = glob(["**"]),
    visibility = ["//:__pkg__"],
)
