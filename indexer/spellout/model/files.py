"""One model as files: JSON for text, and NumPy arrays. No pickle."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from spellout.model.context_model import ContextModel, Memory
from spellout.model.encoders.base import load_encoder
from spellout.model.lexicon import Contexts, Facts, Lexicon, Rates, Sections, Sense, TermTable
from spellout.model.model import Model
from spellout.model.scorer import Scorer, Scorers, Trees
from spellout.model.vocabulary import Vocabulary

# In an older model these are 0: no evidence.
_FACTS_SINCE_FORMAT_2 = ("company", "uses")
_FORMAT_1_RATES = Rates(shouted=1.0, unknown=0.003, foreign=1.0)


def write_model(model: Model, folder: Path) -> None:
    lexicon = model.lexicon
    documents = {
        "senses": [tuple(sense) for sense in lexicon.senses],
        "words": {
            "terms": lexicon.vocabulary.terms,
            "term_of": lexicon.vocabulary.term_of,
            "ordinary": sorted(lexicon.ordinary_words),
            "usage": dict(lexicon.usage),
            "rates": lexicon.rates._asdict(),
            "forms": lexicon.forms,
            "sections": lexicon.sections.numbers,
        },
        "judge": model.scorers,
        "fields": {name: getattr(model, name) for name in ("fields", "section_field", "thread_field")},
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
    def document(name: str) -> Any:
        return orjson.loads((folder / f"{name}.json").read_bytes())

    def array(name: str) -> NDArray[Any]:
        # Read, not mapped: a process dies when someone copies a file over one that it has mapped.
        return np.asarray(np.load(folder / f"{name}.npy", allow_pickle=False))

    def fact(name: str) -> NDArray[Any]:
        is_newer = name in _FACTS_SINCE_FORMAT_2 and not (folder / f"{name}.npy").exists()
        return np.zeros_like(array("definitions")) if is_newer else array(name)

    words = document("words")
    lexicon = Lexicon(
        senses=[Sense(a, m, source, tuple(v), tuple(s)) for a, m, source, v, s in document("senses")],
        facts=Facts(*map(fact, Facts._fields)),
        contexts=Contexts(
            *(TermTable(array(f"{name}_terms"), array(f"{name}_weights")) for name in Contexts._fields)
        ),
        vocabulary=Vocabulary(words["terms"], words["term_of"], array("term_weights")),
        usage=words["usage"],
        ordinary_words=frozenset(words["ordinary"]),
        forms=words.get("forms", {}),
        rates=Rates(**words["rates"]) if "rates" in words else _FORMAT_1_RATES,
    )
    if words.get("sections"):
        lexicon.sections = Sections(words["sections"], array("section_keys"), array("section_evidence"))
    fields = document("fields") if (folder / "fields.json").exists() else {}
    fields["fields"] = tuple(fields.get("fields") or ()) or None
    model = Model(lexicon, _scorers(document("judge")), **fields)
    if (folder / "second_opinion.json").exists():
        second = document("second_opinion")
        memory = Memory(array("memory_vectors"), array("memory_senses"))
        model.context_model = ContextModel(
            load_encoder(second["encoder"], folder), memory, _scorers(second["judge"])
        )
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
