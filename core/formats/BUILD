# What the readers of all formats share.
cc_library(
    name = "formats",
    hdrs = glob(["*.h"]),
    visibility = ["//core:graph_users"],
    deps = ["//core/base"],
)
