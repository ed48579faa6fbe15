"""Another Bazel workspace, with none of Tenon's flags."""

import shutil

from tests.packages.outside import ANSWER, HERE, Outside


def test_depends_on_capi_and_gets_optimised_kernels(tmp_path):
    user = Outside(tmp_path)
    tenon = user.copy_checkout()
    app = tmp_path / "app"
    (app / "tools").mkdir(parents=True)
    for name in ("WORKSPACE", "BUILD"):
        shutil.copy(HERE / f"workspace/{name}.in", app / name)
    shutil.copy(HERE / "c/main.c", app)
    (app / ".bazelrc").write_text("common --noenable_bzlmod\n")
    # Only a way to get Bazel, and its disk cache.
    for name in (".bazelversion", "tools/bazel", "tools/cache_dir.sh"):
        shutil.copy(tenon / name, app / name)
    bazel = ("tools/bazel", "--batch", f"--output_base={tmp_path}/base")

    assert user.run(*bazel, "run", "//:main", "--", user.model, within="app") == ANSWER
    query = 'inputs(".*/f32_rows.cc", outputs(".*/f32_rows.*o", deps(//:main)))'
    assert " -O2 " in user.run(*bazel, "aquery", query, within="app")
