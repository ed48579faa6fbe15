"""A C++ toolchain for a compiler on the PATH, beside the one that Bazel finds by itself."""

_BUILD = """
load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")

exports_files(glob(["runtime/*"], allow_empty = True))

cc_toolchain_config(
    name = "config",
    abi_libc_version = "local",
    abi_version = "local",
    compile_flags = ["-Wall", "-fno-omit-frame-pointer"],
    compiler = "{family}",
    cpu = "{cpu}",
    cxx_builtin_include_directories = {includes},
    dbg_compile_flags = ["-g"],
    host_system_name = "local",
    link_libs = ["-Wl,--as-needed", "-lstdc++", "-lm"],
    opt_compile_flags = ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"],
    opt_link_flags = ["-Wl,--gc-sections"],
    target_libc = "local",
    target_system_name = "local",
    tool_paths = {tools},
    toolchain_identifier = "{name}",
)

filegroup(name = "nothing")

# An input of every action, so that the disk cache tells one release of the compiler from another.
filegroup(name = "release", srcs = ["release.txt"])

cc_toolchain(
    name = "compiler",
    all_files = ":release",
    compiler_files = ":release",
    dwp_files = ":nothing",
    linker_files = ":release",
    objcopy_files = ":nothing",
    strip_files = ":nothing",
    toolchain_config = ":config",
)

toolchain(
    name = "toolchain",
    target_compatible_with = ["@platforms//cpu:{cpu}", "@platforms//os:linux"],
    toolchain = ":compiler",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
"""

def _find(ctx, names):
    for name in names:
        if ctx.which(name):
            return str(ctx.which(name))
    fail("%s is not on the PATH. On Debian, install %s." % (names[0], ctx.attr.packages))

def _include_folders(ctx, compiler):
    result = ctx.execute([compiler, "-E", "-v", "-xc++", "/dev/null"], environment = {"LC_ALL": "C"})
    if result.return_code != 0:
        fail("%s cannot compile C++. On Debian, install %s." % (compiler, ctx.attr.packages))
    listed = result.stderr.split("<...> search starts here:")[1].split("End of search list")[0]
    folders = [line.strip() for line in listed.strip().splitlines()]

    # Clang keeps the sanitizers' ignore lists beside its own headers.
    shared = [folder.removesuffix("include") + "share" for folder in folders]
    return folders + [
        str(ctx.path(folder).realpath)
        for folder in folders + shared
        if ctx.path(folder).exists
    ]

def _installed_toolchain_impl(ctx):
    compiler = _find(ctx, ctx.attr.compilers)
    tools = {
        tool: _find(ctx, [ctx.attr.binutils_prefix + tool])
        for tool in ["ar", "ld", "nm", "objcopy", "objdump", "strip"]
    }
    for name, file in ctx.attr.runtimes.items():
        path = ctx.execute([compiler, "-print-file-name=" + file]).stdout.strip()
        if ctx.path(path).exists:
            ctx.symlink(path, "runtime/" + name)
    ctx.file("release.txt", ctx.execute([compiler, "--version"]).stdout)
    ctx.file("BUILD.bazel", _BUILD.format(
        name = ctx.name,
        cpu = ctx.attr.cpu or ctx.os.arch.replace("amd64", "x86_64"),
        family = ctx.attr.family,
        # Where a precompiled header of Clang's says that its sources are.
        includes = _include_folders(ctx, compiler) + ["/proc/self/cwd"],
        tools = tools | {"cpp": compiler, "gcc": compiler, "gcov": "/bin/false", "llvm-cov": "/bin/false"},
    ))

installed_toolchain = repository_rule(
    implementation = _installed_toolchain_impl,
    attrs = {
        "binutils_prefix": attr.string(),
        "compilers": attr.string_list(mandatory = True, doc = "The first that is found is used."),
        "cpu": attr.string(doc = "The target's; by default the host's."),
        "family": attr.string(mandatory = True, values = ["clang", "gcc"]),
        "packages": attr.string(mandatory = True, doc = "What to install, for the error message."),
        "runtimes": attr.string_dict(doc = "Names in runtime/ for libraries of the compiler's."),
    },
    configure = True,
    local = True,
)
