cc_library(
    name = "graph",
    visibility = ["//core:graph_users"],
    deps = [
        "//core/graph/decompose",
        "//core/graph/ir",
        "//core/graph/passes",
    ],
)
