"""Models that ship inside wheels. None is installed, since silero-vad would bring PyTorch."""

import subprocess
import sys
import zipfile
from pathlib import Path

from tests.models import cache

RAPIDOCR = "rapidocr==3.10.0", "2fc34e26cd0f48514804a94f8832283039c7334076bff60768b1fed9ad068050"
SILERO = "silero-vad==6.3", "4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90"


def _download(requirement: str, sha256: str, path: Path) -> None:
    pin = path.with_name("pin.txt")
    pin.write_text(f"{requirement} --hash=sha256:{sha256}\n")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    options = ["--no-deps", "--only-binary=:all:", "--require-hashes"]
    subprocess.run([*pip, *options, f"--requirement={pin}", f"--dest={path.parent}"], check=True)
    (wheel,) = path.parent.glob("*.whl")
    wheel.rename(path)


def extract(pin: tuple[str, str], member: str) -> Path:
    def write(path: Path) -> None:
        wheel = cache.file("wheel.zip", pin, lambda target: _download(*pin, target))
        with zipfile.ZipFile(wheel) as archive:
            path.write_bytes(archive.read(member))

    return cache.file(Path(member).name, pin, write)
