"""The archives of a library and of all that it depends on, for a test to link by hand."""

load("//tools/cc:sealed_archive.bzl", "files_to_link")

def _archives_impl(ctx):
    files = files_to_link(ctx.attr.library)
    listing = ctx.actions.declare_file(ctx.label.name + ".txt")
    ctx.actions.write(listing, "\n".join([file.short_path for file in files]))
    return DefaultInfo(runfiles = ctx.runfiles(files + [listing]))

archives = rule(
    implementation = _archives_impl,
    attrs = {"library": attr.label(providers = [CcInfo], mandatory = True)},
)
