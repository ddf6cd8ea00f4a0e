"""One model as files: JSON for text, and NumPy arrays. No pickle."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from spellout.model.encoders.base import load_encoder
from spellout.model.lexicon import Contexts, Facts, Lexicon, Sections, Sense, TermTable
from spellout.model.model import ContextModel, Memory, Model
from spellout.model.scorer import Scorer, Scorers, Trees
from spellout.model.vocabulary import Vocabulary

_PLAIN_ATTRIBUTES = ("fields", "section_field", "thread_field", "languages", "proposed_by")


def write_model(model: Model, folder: Path) -> None:
    lexicon = model.lexicon
    documents = {
        "senses": [tuple(sense) for sense in lexicon.senses],
        "words": {
            "terms": lexicon.vocabulary.terms,
            "term_of": lexicon.vocabulary.term_of,
            "word_probability": lexicon.word_probability,
            "usage": dict(lexicon.usage),
            "sections": lexicon.sections.numbers,
        },
        "judge": model.scorers,
        "fields": {name: getattr(model, name) for name in _PLAIN_ATTRIBUTES},
    }
    arrays = {"term_weights": lexicon.vocabulary.weights, **lexicon.facts._asdict()}
    if lexicon.sections.numbers:
        arrays |= {"section_keys": lexicon.sections.keys, "section_evidence": lexicon.sections.evidence}
    if second := model.context_model:
        documents["second_opinion"] = {"encoder": second.encoder.kind, "judge": second.scorers}
        arrays |= {"memory_vectors": second.memory.vectors, "memory_senses": second.memory.senses}
        second.encoder.save(folder)
    for name, document in documents.items():
        (folder / f"{name}.json").write_bytes(
            orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_SORT_KEYS)
        )
    for name, table in lexicon.contexts._asdict().items():
        arrays |= {f"{name}_terms": table.terms, f"{name}_weights": table.weights}
    for name, array in arrays.items():
        # Given a file, NumPy reports a full disk as so many bytes "requested and written".
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        (folder / f"{name}.npy").write_bytes(content.getbuffer())


def read_model(folder: Path) -> Model:
    documents = {path.stem: orjson.loads(path.read_bytes()) for path in folder.glob("[!.]*.json")}
    # Read, not mapped: a process dies when someone copies a file over one that it has mapped.
    arrays = {path.stem: np.load(path, allow_pickle=False) for path in folder.glob("[!.]*.npy")}
    _migrate(documents, arrays)
    words = documents["words"]
    lexicon = Lexicon(
        senses=[Sense(a, m, source, tuple(v), tuple(s)) for a, m, source, v, s in documents["senses"]],
        facts=Facts(*(arrays[name] for name in Facts._fields)),
        contexts=Contexts(
            *(TermTable(arrays[f"{n}_terms"], arrays[f"{n}_weights"]) for n in Contexts._fields)
        ),
        vocabulary=Vocabulary(words["terms"], words["term_of"], arrays["term_weights"]),
        usage=words["usage"],
        word_probability=words["word_probability"],
    )
    if words["sections"]:
        lexicon.sections = Sections(words["sections"], arrays["section_keys"], arrays["section_evidence"])
    model = Model(lexicon, _scorers(documents["judge"]))
    for name, value in documents["fields"].items():
        setattr(model, name, tuple(value) if isinstance(value, list) else value)
    if second := documents.get("second_opinion"):
        memory = Memory(arrays["memory_vectors"], arrays["memory_senses"])
        encoder = load_encoder(second["encoder"], folder)
        model.context_model = ContextModel(encoder, memory, _scorers(second["judge"]))
    return model


def _scorers(stored: dict[str, Any]) -> Scorers:
    def scorer(weights: dict[str, float], trees: dict[str, Any] | None) -> Scorer:
        if trees is None:
            return Scorer(weights)
        return Scorer(
            weights,
            Trees(trees["features"], *(np.array(trees[k]) for k in ("splits", "thresholds", "leaves"))),
        )

    return Scorers(**{role: scorer(**parts) for role, parts in stored.items()})


def _migrate(documents: dict[str, Any], arrays: dict[str, Any]) -> None:
    """The one place that knows formats 1 and 2. Their files stay as they are, and are read as format 3."""
    words = documents["words"]
    if "word_probability" in words:
        return
    words["word_probability"] = dict.fromkeys(words["ordinary"], 1.0) | dict.fromkeys(
        words.get("forms", ()), 0.0
    )
    # Format 1 has no sections, names no fields and lacks two facts.
    words.setdefault("sections", {})
    documents.setdefault("fields", {})
    nothing = np.zeros_like(arrays["definitions"])
    arrays.setdefault("uses", nothing)
    arrays["similarity"] = arrays.get("company", nothing)
    for scorers in (documents["judge"], documents.get("second_opinion", {}).get("judge", {})):
        for trees in filter(None, (scorer["trees"] for scorer in scorers.values())):
            trees["features"] = ["similarity" if name == "company" else name for name in trees["features"]]
