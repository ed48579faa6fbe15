"""The target of one folder of vector kernels."""

load("//tools/cc:rules.bzl", "tenon_cc_library")

def simd_family(name, deps):
    """Builds every source of the calling package.

    Args:
      name: The folder's name.
      deps: The folders whose headers it includes.
    """

    # Highway includes each of these again for every instruction set.
    native.cc_library(
        name = "textual",
        textual_hdrs = native.glob(["**/*_rows.cc", "**/*-inl.h"], allow_empty = True),
        visibility = ["//core/kernels/simd:__subpackages__"],
    )
    shared = [] if name == "common" else ["//core/kernels/simd/common:textual"]
    tenon_cc_library(
        name = name,
        srcs = native.glob(["**/*.cc"]),
        hdrs = native.glob(["**/*.h"], exclude = ["**/*-inl.h"]),
        implementation_deps = shared + [":textual", "@tenon_highway//:highway"],
        visibility = ["//core/kernels/simd:__subpackages__", "//tests/core:__subpackages__"],
        deps = deps,
    )
