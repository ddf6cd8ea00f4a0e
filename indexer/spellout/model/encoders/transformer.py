"""A sentence encoder under ONNX Runtime. Its files are copied into the model, so annotators need no hub."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from spellout.errors import InputError
from spellout.model.arrays import Floats
from spellout.model.encoders.base import unit_rows

_MAX_TOKENS = 128
_NETWORK, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"


class TransformerEncoder:
    kind = "transformer"
    characters = 300

    def __init__(self, network: Path, tokenizer: Path) -> None:
        self._files = network, tokenizer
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
        return cls(folder / "encoder.onnx", folder / "encoder_tokenizer.json")

    def save(self, folder: Path) -> None:
        for source, name in zip(self._files, ("encoder.onnx", "encoder_tokenizer.json"), strict=True):
            (folder / name).write_bytes(source.read_bytes())

    def encode(self, texts: Sequence[str]) -> Floats:
        return unit_rows(np.array([self._mean_of_tokens(text) for text in texts]))

    def _mean_of_tokens(self, text: str) -> Floats:
        """One text at a time: on one core a batch is no faster, and it would blur the last digits."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return np.asarray(tokens.mean(axis=0))


def open_transformer(name: str) -> TransformerEncoder:
    """`name` is a folder, or else a repository on the Hugging Face Hub."""
    from huggingface_hub import hf_hub_download

    try:
        if (folder := Path(name)).is_dir():
            network = folder / _NETWORK if (folder / _NETWORK).exists() else folder / "model.onnx"
            encoder = TransformerEncoder(network, folder / _TOKENIZER)
        else:
            encoder = TransformerEncoder(*(Path(hf_hub_download(name, f)) for f in (_NETWORK, _TOKENIZER)))
        encoder.encode(["test"])
    except Exception as error:  # ONNX Runtime and tokenizers raise nothing more specific.
        cause = str(error).partition("\n")[0][:200]
        raise InputError(
            f"The sentence encoder {name} cannot be opened ({cause}); give --encoder a folder or a "
            f"Hugging Face repository that has {_NETWORK} and {_TOKENIZER}."
        ) from error
    return encoder
