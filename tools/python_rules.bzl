"""Python tests and programs, run through tools/python in its pinned environment."""

_ASAN = Label("//tools/toolchains:asan")
_PYTHON = Label("//tools:python")
_ENVIRONMENT = Label("//tools:python_environment")

def tenon_py_test(name, srcs, data = [], args = [], tags = [], **kwargs):
    """Runs pytest, outside the sandbox because the environment lives in the user's cache.

    Args:
      name: The target's name.
      srcs: The files that hold the tests.
      data: The modules that they import and the files that they read.
      args: More arguments for pytest.
      tags: More tags.
      **kwargs: Passed to sh_test.
    """
    native.sh_test(
        name = name,
        srcs = [_PYTHON],
        args = ["-m", "pytest"] + ["$(rootpath %s)" % src for src in srcs] + args,
        data = srcs + data + [_ENVIRONMENT] + select({
            _ASAN: ["@tenon_clang//:runtime/asan.so"],
            "//conditions:default": [],
        }),
        env = select({
            _ASAN: {"TENON_ASAN_RUNTIME": "$(rootpath @tenon_clang//:runtime/asan.so)"},
            "//conditions:default": {},
        }),
        local = True,
        tags = tags + ["python"],
        **kwargs
    )

def tenon_py_binary(name, module, data = [], **kwargs):
    """Runs a module under `bazel run`.

    Args:
      name: The target's name.
      module: Its dotted path from the root.
      data: Its source, the modules that it imports and the files that it reads.
      **kwargs: Passed to sh_binary.
    """
    native.sh_binary(
        name = name,
        testonly = True,
        srcs = [_PYTHON],
        args = ["-m", module],
        data = data + [_ENVIRONMENT],
        **kwargs
    )
