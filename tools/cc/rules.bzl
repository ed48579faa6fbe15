"""Tenon's C++ targets: the native rules with the project's flags and precompiled headers."""

LIBRARY_COPTS = [
    "-std=c++20",
    "-Wextra",
    "-Wno-missing-field-initializers",
    # Left to itself, the compiler fuses a * b + c on some targets, and their bits then differ.
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-semantic-interposition",
    "-fomit-frame-pointer",
    "-fno-stack-protector",
]

COLD_COPTS = LIBRARY_COPTS + ["-Os"]

# Test code is cheap to run and slow to optimise.
TEST_COPTS = LIBRARY_COPTS + ["-O0", "-U_FORTIFY_SOURCE"]

_LIBRARY_PRELUDE = Label("//tools/cc:library_prelude")
_COLD_PRELUDE = Label("//tools/cc:cold_prelude")
_TEST_PRELUDE = Label("//tools/cc:test_prelude")

def _including(prelude):
    """GCC finds a precompiled header by itself; Clang needs its path, and our own toolchain."""
    return select({
        Label("//tools/toolchains:clang"): ["-include-pch", "$(execpath %s)" % prelude],
        "//conditions:default": ["-include", prelude.name + ".h"],
    })

def tenon_cc_library(name, cold = False, **kwargs):
    """Code that is `cold` has no inner loop of a run, and is compiled for size."""
    prelude = _COLD_PRELUDE if cold else _LIBRARY_PRELUDE
    native.cc_library(
        name = name,
        copts = (COLD_COPTS if cold else LIBRARY_COPTS) + _including(prelude),
        additional_compiler_inputs = [prelude],
        implementation_deps = [prelude] + kwargs.pop("implementation_deps", []),
        linkstatic = True,
        **kwargs
    )

def tenon_test_library(name, deps = [], **kwargs):
    native.cc_library(
        name = name,
        testonly = True,
        copts = TEST_COPTS + _including(_TEST_PRELUDE),
        linkstatic = True,
        deps = deps + [_TEST_PRELUDE, Label("@tenon_googletest//:gtest")],
        **kwargs
    )

def tenon_cc_test(name, deps = [], **kwargs):
    native.cc_test(
        name = name,
        copts = TEST_COPTS + _including(_TEST_PRELUDE),
        deps = deps + [_TEST_PRELUDE, Label("@tenon_googletest//:gtest_main")],
        **kwargs
    )

def tenon_cc_binary(name, deps = [], **kwargs):
    native.cc_binary(
        name = name,
        testonly = True,
        copts = TEST_COPTS + _including(_TEST_PRELUDE),
        deps = deps + [_TEST_PRELUDE],
        **kwargs
    )

# What the public headers promise to compile under.
C99_COPTS = [
    "-std=c99",
    "-pedantic-errors",
    "-Wextra",
    "-Wno-missing-field-initializers",
]
