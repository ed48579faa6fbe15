"""The CPUs that XNNPACK is built for."""

def where_built(items):
    return select({
        "@platforms//cpu:aarch64": items,
        "@platforms//cpu:x86_64": items,
        "//conditions:default": [],
    })
