"""A static library that holds all its dependencies and shows only a list of symbols."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

_CXXOPT = "//command_line_option:cxxopt"
_MODE = "//command_line_option:compilation_mode"
_PIC = "//command_line_option:force_pic"

def _as_in_bazelrc_impl(settings, _attr):
    cxxopt, mode = settings[_CXXOPT], str(settings[_MODE])
    return {
        _CXXOPT: cxxopt if cxxopt[-1:] == ["-std=c++20"] else cxxopt + ["-std=c++20"],
        _MODE: "opt" if mode == "fastbuild" else mode,
        _PIC: True,
    }

# Another workspace does not read Tenon's .bazelrc, and would get unoptimised kernels.
_as_in_bazelrc = transition(
    implementation = _as_in_bazelrc_impl,
    inputs = [_CXXOPT, _MODE],
    outputs = [_CXXOPT, _MODE, _PIC],
)

def files_to_link(target):
    """What a linker needs of a C++ target.

    Args:
      target: It has CcInfo.

    Returns:
      Its archives and its dependencies', with objects in place of those that are always linked.
    """
    files = []
    for linker_input in target[CcInfo].linking_context.linker_inputs.to_list():
        for library in linker_input.libraries:
            if library.alwayslink:
                files += library.pic_objects
            else:
                files.append(library.pic_static_library or library.static_library)
    return files

def _sealed_archive_impl(ctx):
    toolchain = find_cpp_toolchain(ctx)
    inputs = files_to_link(ctx.attr.library[0])
    merged = ctx.actions.declare_file(ctx.label.name + ".pic.o")
    arguments = ctx.actions.args()
    arguments.add_all([
        toolchain.ld_executable,
        toolchain.nm_executable,
        toolchain.objcopy_executable,
        toolchain.ar_executable,
        ctx.file.exports,
        merged,
        ctx.outputs.out,
    ] + inputs)
    ctx.actions.run(
        executable = ctx.executable._seal,
        arguments = [arguments],
        inputs = depset(inputs + [ctx.file.exports], transitive = [toolchain.all_files]),
        outputs = [merged, ctx.outputs.out],
        use_default_shell_env = True,
        mnemonic = "SealArchive",
    )
    return DefaultInfo(files = depset([ctx.outputs.out]))

sealed_archive = rule(
    implementation = _sealed_archive_impl,
    attrs = {
        "exports": attr.label(allow_single_file = True, doc = "One symbol on each line."),
        "library": attr.label(providers = [CcInfo], mandatory = True, cfg = _as_in_bazelrc),
        "out": attr.output(mandatory = True),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_seal": attr.label(default = ":seal.sh", allow_single_file = True, executable = True, cfg = "exec"),
    },
    toolchains = use_cpp_toolchain(),
)
