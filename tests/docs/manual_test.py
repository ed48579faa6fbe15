"""The README's samples run, the manual's compile, and every link leads somewhere."""

import re
from pathlib import Path

import onnx
import onnx.parser
import pytest

from tests.packages.outside import CHECKOUT, HERE, Outside

README = CHECKOUT / "README.md"
CHANGELOG = CHECKOUT / "CHANGELOG.md"
PAGES = sorted(CHECKOUT.glob("docs/*.md"))
LIBRARY = Path("capi").absolute()

CLASSIFIER = """<ir_version: 10, opset_import: ["": 21]>
classifier (float[1, 3, 224, 224] input) => (logits) <float two = {2}> {
  mean = GlobalAveragePool(input)  logits = Add(mean, two)
}"""

# What the manual's samples take for granted.
RUST_SETTING = """
async fn sample_{number}(
    model: tenon::Model, {pixels}, frame: Vec<u8>, bytes: Vec<u8>, map: Tensor, mut input: Tensor,
    weights: View<'_>, x: View<'_>, y: ViewMut<'_>, detection: Rect,
) -> tenon::Result<()> {{ {sample} Ok(()) }}
"""
C_SETTING = """
#include <stdio.h>
#include <tenon/tenon.h>
tenon_op* softmax;
tenon_runner* runner;
int main(void) {{ {sample} return 0; }}
"""


def samples(language, pages):
    pattern = rf"^```{language}\n(.*?)^```"
    flags = re.DOTALL | re.MULTILINE
    found = [sample for page in pages for sample in re.findall(pattern, page.read_text(), flags)]
    assert found
    return found


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    onnx.save(onnx.parser.parse_model(CLASSIFIER), user.folder / "resnet18.onnx")
    user.write_crate("app", "safe.rs", f'tenon = {{ path = "{CHECKOUT}/bindings/rust/tenon" }}')
    user.environment["TENON_LIB_DIR"] = str(LIBRARY)
    return user


def compile_c(user, sample):
    (user.folder / "sample.c").write_text(C_SETTING.format(sample=sample))
    libraries = (LIBRARY / "libtenon.a", "-lstdc++", "-lm", "-pthread")
    user.run("cc", "-std=c99", "-Wall", "-Werror", f"-I{LIBRARY}/include", "sample.c", *libraries)


def run_rust(user, source):
    (user.folder / "app/src/main.rs").write_text(source)
    return user.run("cargo", "run", "--manifest-path=app/Cargo.toml")


def test_the_readme_in_c(user):
    (sample,) = samples("c", [README])
    compile_c(user, sample)
    assert user.run("./a.out") == "2\n"


def test_the_readme_in_rust(user):
    (sample,) = samples("rust", [README])
    assert run_rust(user, sample) == "2.5\n"


def test_the_manual_in_c(user):
    for sample in samples("c", PAGES):
        compile_c(user, sample)


def test_the_manual_in_rust(user):
    source = "#![allow(unused)]\nuse tenon::{ops::*, *};\nfn main() {}\n"
    for number, sample in enumerate(samples("rust", PAGES)):
        pixels = "pixels: Tensor" if "RunnerPool" in sample else "pixels: Vec<f32>"
        source += RUST_SETTING.format(number=number, pixels=pixels, sample=sample)
    assert run_rust(user, source) == ""


def test_the_manual_in_python(user):
    source = "".join(samples("python", PAGES))
    env = {"TENON_LIBRARY": str(LIBRARY / "libtenon.so")}
    assert "GlobalAveragePool" in user.run(CHECKOUT / "tools/python", "-c", source, env=env)


def test_the_workspace_is_the_one_that_is_tested():
    assert samples("starlark", PAGES) == [(HERE / "workspace/WORKSPACE.in").read_text()]


@pytest.mark.parametrize("page", [README, CHANGELOG, *PAGES], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", each.replace(" ", "-")) for each in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"](docs/{page.name})" not in README.read_text()] == []
