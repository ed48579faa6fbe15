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

# Test code is cheap to run and slow to optimise.
TEST_COPTS = LIBRARY_COPTS + ["-O0", "-U_FORTIFY_SOURCE"]

_LIBRARY_PRELUDE = Label("//tools/cc:library_prelude")
_TEST_PRELUDE = Label("//tools/cc:test_prelude")

def tenon_cc_library(name, copts = [], **kwargs):
    native.cc_library(
        name = name,
        copts = LIBRARY_COPTS + ["-include", "library_prelude.h"] + copts,
        implementation_deps = [_LIBRARY_PRELUDE] + kwargs.pop("implementation_deps", []),
        linkstatic = True,
        **kwargs
    )

def tenon_test_library(name, deps = [], **kwargs):
    native.cc_library(
        name = name,
        testonly = True,
        copts = TEST_COPTS + ["-include", "test_prelude.h"],
        linkstatic = True,
        deps = deps + [_TEST_PRELUDE, Label("@com_google_googletest//:gtest")],
        **kwargs
    )

def tenon_cc_test(name, deps = [], **kwargs):
    native.cc_test(
        name = name,
        copts = TEST_COPTS + ["-include", "test_prelude.h"],
        deps = deps + [_TEST_PRELUDE, Label("@com_google_googletest//:gtest_main")],
        **kwargs
    )

# What the public headers promise to compile under.
C99_COPTS = [
    "-std=c99",
    "-pedantic-errors",
    "-Wextra",
    "-Wno-missing-field-initializers",
]
