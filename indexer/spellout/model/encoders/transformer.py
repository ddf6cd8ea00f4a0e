"""A sentence encoder under ONNX Runtime. Its files are copied into the model, so annotators need no hub."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import orjson
from tokenizers import Tokenizer, Truncation

from spellout.arrays import Floats
from spellout.errors import InputError
from spellout.model.encoders.base import unit_rows

_MAX_TOKENS = 128
_NETWORK, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
# Where sentence-transformers says how the vectors of a text's tokens become one.
_MODULES, _POOLING = "modules.json", "1_Pooling/config.json"
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}


class TransformerEncoder:
    kind = "transformer"
    characters = 300

    def __init__(self, network: Path, tokenizer: Path, pooling: str) -> None:
        self._files, self._pooling = (network, tokenizer), pooling
        options = onnxruntime.SessionOptions()
        # Workers are processes, one for each core.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        editable = Tokenizer.from_file(str(tokenizer))
        editable.padding, editable.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = editable.compile()

    @classmethod
    def load(cls, folder: Path) -> "TransformerEncoder":
        settings = folder / "encoder.json"
        pooling = orjson.loads(settings.read_bytes())["pooling"] if settings.exists() else "mean"
        return cls(folder / "encoder.onnx", folder / "encoder_tokenizer.json", pooling)

    def save(self, folder: Path) -> None:
        for source, name in zip(self._files, ("encoder.onnx", "encoder_tokenizer.json"), strict=True):
            (folder / name).write_bytes(source.read_bytes())
        (folder / "encoder.json").write_bytes(orjson.dumps({"pooling": self._pooling}))

    def encode(self, texts: Sequence[str]) -> Floats:
        return unit_rows(np.array([self._vector(text) for text in texts]))

    def _vector(self, text: str) -> Floats:
        """One text at a time: on one core a batch is no faster, and it would blur the last digits."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output: Floats = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        # Some networks pool for themselves.
        return output if output.ndim == 1 else _POOLINGS[self._pooling](output)


def open_transformer(name: str) -> TransformerEncoder:
    """`name` is a folder, or else a repository on the Hugging Face Hub."""
    from huggingface_hub import snapshot_download

    try:
        if not (folder := Path(name)).is_dir():
            folder = Path(snapshot_download(name, allow_patterns=[_NETWORK, _TOKENIZER, _MODULES, _POOLING]))
        network = folder / _NETWORK if (folder / _NETWORK).exists() else folder / "model.onnx"
        encoder = TransformerEncoder(network, folder / _TOKENIZER, _pooling_of(folder))
        # Only a copy shows whether the network needs files beside it, which a model would lack.
        with TemporaryDirectory() as copy:
            encoder.save(Path(copy))
            TransformerEncoder.load(Path(copy)).encode(["test"])
    except Exception as error:  # ONNX Runtime and tokenizers raise nothing more specific.
        cause = str(error).partition("\n")[0][:200]
        raise InputError(
            f"The sentence encoder {name} cannot be used ({cause}); give --encoder a folder or Hugging Face "
            f"repository that has {_TOKENIZER}, and {_NETWORK} with its weights inside and no external data."
        ) from error
    return encoder


def _pooling_of(folder: Path) -> str:
    """An encoder that says nothing is pooled by the mean, as sentence-transformers does."""
    modules = orjson.loads((folder / _MODULES).read_bytes()) if (folder / _MODULES).exists() else []
    if others := {m["type"].rpartition(".")[2] for m in modules} - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"it needs a {min(others)} module after its network")
    if not (folder / _POOLING).exists():
        return "mean"
    config = orjson.loads((folder / _POOLING).read_bytes())
    flags = (key for key, is_set in config.items() if is_set and key.startswith("pooling_mode_"))
    modes = (
        flag.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token") for flag in flags
    )
    pooling = str(config.get("pooling_mode") or " and ".join(modes))
    if pooling not in _POOLINGS:
        raise ValueError(f"it pools by {pooling}, not by one of {', '.join(_POOLINGS)}")
    return pooling
