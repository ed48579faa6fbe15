"""The Python package, installed into clean environments away from the checkout."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.packages.outside import ANSWER, CHECKOUT, Outside

ARCHIVE = Path("capi/release/tenon.tar.gz").absolute()
PROGRAM = """import tenon
print(tenon.Model("model.onnx").run({"x": [[1, -2, 3]]})["y"][0].tolist())
"""
TYPED = """import numpy as np
import tenon
picture: tenon.Array = tenon.image.resize(np.zeros((4, 4)), (2, 2))
tenon.Model("model.onnx").run({"x": picture})
tenon.Runner("model.onnx")
"""


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    user.copy_checkout().rename(user.folder / "checkout")
    return user


def install(user, name, *requirements, python=sys.executable, env=None):
    """Gives the new environment's Python."""
    user.run(python, "-m", "venv", name)
    python = user.folder / name / "bin/python"
    user.run(python, "-m", "pip", "install", "--quiet", "--no-compile", *requirements, env=env)
    assert user.run(python, "-c", PROGRAM) == ANSWER
    return python


@pytest.fixture(scope="module")
def wheel(user):
    """Compiled from the sources, as Git gives them."""
    url = f"git+{(user.folder / 'checkout').as_uri()}"
    user.run(sys.executable, "-m", "pip", "wheel", "--no-cache-dir", "--no-deps", url)
    (wheel,) = user.folder.glob("tenon-*-py3-none-linux_*.whl")
    return wheel


def test_the_checkout_installs_with_a_released_library_and_only_numpy(user):
    user.run("tar", "xf", ARCHIVE, "--one-top-level=release", "--strip-components=1")
    env = {"TENON_LIB_DIR": str(user.folder / "release/lib"), "CXX": "false"}
    python = install(user, "plain", "./checkout", env=env)
    names = [line.split("=")[0] for line in user.run(python, "-m", "pip", "freeze").splitlines()]
    assert [name.split()[0] for name in names] == ["numpy", "tenon"]


@pytest.mark.parametrize(("version", "numpy"), [("3.10", "numpy==1.23.5"), ("3.14", "numpy")])
def test_one_wheel_serves_each_python(user, wheel, version, numpy):
    prefix = user.cache() / f"python/interpreter-{version}"
    if not prefix.exists():
        channel = ("--override-channels", "--channel=conda-forge")
        user.run(
            "micromamba", "create", "--yes", f"--prefix={prefix}", *channel, f"python={version}"
        )
    python = install(user, version, wheel, numpy, python=prefix / "bin/python")
    user.run(python, "-m", "pip", "install", "--quiet", "--no-compile", numpy, "pytest", "onnx")
    tests = ("model_test.py", "signal_test.py")
    for name in tests:
        shutil.copy(CHECKOUT / "tests/python" / name, user.folder)
    done = user.attempt(python, "-m", "pytest", *tests)
    assert done.returncode == 0, done.stdout


def test_it_is_typed_and_has_its_licences(user, wheel):
    python = install(user, "typed", wheel, "mypy")
    (user.folder / "typed.py").write_text(TYPED)
    errors = user.attempt(python, "-m", "mypy", "--strict", "typed.py").stdout.splitlines()[:-1]
    assert [line.split(":")[1] for line in errors] == ["5"], errors
    listed = user.run(python, "-m", "zipfile", "--list", wheel)
    assert "licenses/LICENSE" in listed
    assert "xnnpack/LICENSE" in listed
