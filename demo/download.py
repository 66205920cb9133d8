"""Download a model's weights and tokenizer: download.py MODEL FOLDER."""
# These imports exist only in the set-up's venv.
# mypy: disable-error-code="import-not-found"

import json
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

INDEX = "model.safetensors.index.json"
SMALL_FILES = (INDEX, "config.json", "tokenizer.json", "tokenizer_config.json")


def download(model: str, folder: Path) -> None:
    # File by file, because offline, snapshot_download accepts a half-filled folder.
    for name in SMALL_FILES:
        hf_hub_download(model, name, local_dir=folder)
    shards = json.loads((folder / INDEX).read_bytes())["weight_map"].values()
    for name in sorted(set(shards)):
        hf_hub_download(model, name, local_dir=folder)


if __name__ == "__main__":
    download(sys.argv[1], Path(sys.argv[2]))
