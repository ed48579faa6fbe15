"""The files that come from huggingface.co, each at a fixed revision."""

from pathlib import Path

from huggingface_hub import hf_hub_download

REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "google/vit-base-patch16-224": "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "timm/resnet50.a1_in1k": "767268603ca0cb0bfe326fa87277f19c419566ef",
}
MINILM = "Xenova/all-MiniLM-L6-v2"


def download(repository: str, name: str) -> Path:
    """Needs no network once the file is in Hugging Face's cache."""
    return Path(hf_hub_download(repository, name, revision=REVISIONS[repository]))
