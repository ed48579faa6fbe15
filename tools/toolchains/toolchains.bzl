"""The compilers that .bazelrc's configs choose. Each is looked for only when it is used."""

load(":installed_toolchain.bzl", "installed_toolchain")

# buildifier: disable=unnamed-macro
def tenon_toolchains():
    """Declares @tenon_aarch64_gcc and @tenon_clang."""
    installed_toolchain(
        name = "tenon_aarch64_gcc",
        binutils_prefix = "aarch64-linux-gnu-",
        compilers = ["aarch64-linux-gnu-gcc"],
        cpu = "aarch64",
        family = "gcc",
        packages = "g++-aarch64-linux-gnu",
    )
    installed_toolchain(
        name = "tenon_clang",
        compilers = ["clang-%d" % release for release in range(16, 23)] + ["clang"],
        family = "clang",
        packages = "clang-16 and libclang-rt-16-dev",
        runtimes = {
            "asan.a": "libclang_rt.asan-x86_64.a",
            "asan.so": "libclang_rt.asan-x86_64.so",
            "asan_cxx.a": "libclang_rt.asan_cxx-x86_64.a",
            "asan_static.a": "libclang_rt.asan_static-x86_64.a",
        },
    )
