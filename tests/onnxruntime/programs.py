"""Other people's clients of ONNX Runtime's C API, each run on either library."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from tests.models import hub, samples, speech
from tests.models.zoo import MODELS
from tests.packages.outside import CHECKOUT, Outside

HERE = Path(__file__).resolve().parent
CLIENTS = ("ort", "fastembed", "sherpa-onnx Silero", "sherpa-onnx Piper")
(THEIRS,) = Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*")


class Programs(Outside):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._target = self.cache() / "clients"
        self.environment["CARGO_TARGET_DIR"] = str(self._target)
        self.environment["TENON_LIB_DIR"] = str(Path("capi/libtenon.a").resolve().parent)
        self.ours = Path(self.run(CHECKOUT / "tools/onnxruntime").strip())
        self.built = functools.cache(self._build)

    def _build(self, feature: str) -> Path:
        """The folder of the programs in `clients`."""
        flags = ("--locked", "--release", f"--features={feature}")
        self.run("cargo", "build", *flags, within=HERE / "clients")
        self.run("mkdir", feature)
        programs = (path for path in (self._target / "release").iterdir() if not path.suffix)
        self.run("cp", *filter(Path.is_file, programs), feature)
        return self.folder / feature

    @functools.cached_property
    def _speech(self) -> Path:
        """sherpa-onnx wants a voice's settings as the model's metadata."""
        config = json.loads(hub.download(speech.VOICE[0], f"{speech.VOICE[1]}.json").read_text())
        lines = (f"{symbol} {ids[0]}\n" for symbol, ids in config["phoneme_id_map"].items())
        (self.folder / "tokens.txt").write_text("".join(lines))
        (self.folder / "phonemes.txt").write_text(next(iter(speech.UTTERANCES.values())))
        voice = onnx.load(speech.piper())
        about = {"model_type": "vits", "comment": "piper", "language": "English", "has_espeak": "1"}
        about |= {"voice": "en-us", "n_speakers": "1", "sample_rate": str(speech.VOICE_RATE)}
        onnx.helper.set_model_props(voice, about)
        onnx.save(voice, self.folder / "piper.onnx")
        (self.folder / "silero.onnx").symlink_to(speech.silero())
        sound = np.concatenate([speech.recording(index, 16000, 5) for index in range(2)])
        np.save(self.folder / "speech.npy", sound)
        return self.folder

    def use(self, client: str, *, ours: bool, threads: int = 2, seconds: float = 0) -> Any:
        """Its "result", and the median "seconds" of repeating the work for so long."""
        settings = (str(threads), str(seconds))
        env = {"ORT_DYLIB_PATH": str(self.ours if ours else THEIRS)}
        command: tuple[str | Path, ...]
        if client == "ort":
            command = (self.built("loaded") / "classify", MODELS["resnet50"].path(), *settings)
        elif client == "fastembed":
            names = ("tokenizer", "config", "special_tokens_map", "tokenizer_config")
            (folder,) = {hub.download(hub.MINILM, f"{name}.json").parent for name in names}
            MODELS["minilm"].path()
            command = (self.built("loaded") / "embed", folder, *settings, *samples.SENTENCES)
        else:
            python = (CHECKOUT / "tools/python", "--environment", "sherpa")
            task = "speak" if client.endswith("Piper") else "listen"
            command = (*python, HERE / "sherpa_client.py", task, self._speech, *settings)
            # It finds the library beside its own, before any search path.
            env = {"LD_PRELOAD": str(self.ours)} if ours else {}
        answer = json.loads(self.run(*command, env=env))
        # sherpa-onnx tells only a version, and its own library is an older one.
        assert ("Tenon" in answer["engine"] or answer["engine"] == "1.32.0") == ours
        return answer
