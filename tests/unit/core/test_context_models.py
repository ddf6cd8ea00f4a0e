"""Context models. The sentence encoder here is a real ONNX network: a table of word vectors."""

import shutil

import numpy as np
import onnx
import orjson
import pytest
from onnx import TensorProto, helper, numpy_helper

import spellout
from spellout.errors import InputError
from spellout.inference.scores import MOST_ENCODED_PER_DOCUMENT
from spellout.model.encoders.base import around
from spellout.model.encoders.doc2vec import train_doc2vec
from spellout.model.encoders.transformer import TransformerEncoder, open_transformer
from tests.unit.core.corpora import RIVALS, TOPICS, company_rows, documents, meaning_in

# No document has these words, so only an encoder that knows them can use them.
KINDRED = {"quartz filter": "crystal", "quota forecast": "prognosis"}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Each meaning's words lie along one axis."""
    folder = tmp_path_factory.mktemp("encoder")
    axis_of = {"[UNK]": 0}
    for axis, (meaning, words) in enumerate(TOPICS.items(), 1):
        axis_of |= dict.fromkeys([*words, *meaning.split(), KINDRED.get(meaning, words[0])], axis)
    table = np.eye(len(TOPICS) + 1, dtype=np.float32)[list(axis_of.values())]
    table[0] *= 0.01
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, None, table.shape[1]])],
        [numpy_helper.from_array(table, "table")],
    )
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(network, folder / "model.onnx")
    vocabulary = {word: number for number, word in enumerate(axis_of)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_bytes(orjson.dumps(tokenizer))
    return folder


@pytest.fixture(scope="module")
def with_transformer(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformer")
    spellout.learn(pages(), folder, starter=False, context="transformer", encoder=encoder)
    return folder


@pytest.fixture
def encoded(monkeypatch):
    texts, encode = [], TransformerEncoder.encode
    monkeypatch.setattr(
        TransformerEncoder, "encode", lambda self, own: texts.extend(own) or encode(self, own)
    )
    return texts


def pages():
    return documents(row["body"] for row in company_rows())


@pytest.mark.parametrize("meaning", KINDRED)
def test_the_encoder_decides_where_no_word_is_shared(with_transformer, meaning):
    annotator = spellout.Annotator.load(with_transformer, min_confidence=0)
    assert meaning_in(annotator, f"A {KINDRED[meaning]} for the QF.") == meaning


def test_the_encoder_is_not_asked_when_the_document_says(with_transformer, encoded):
    spellout.Annotator.load(with_transformer).annotate("The quartz filter (QF) hums. Swap the QF.")
    assert encoded == []


def test_one_document_asks_the_encoder_only_so_often(with_transformer, encoded, monkeypatch):
    assert len(RIVALS) < MOST_ENCODED_PER_DOCUMENT
    monkeypatch.setattr("spellout.inference.scores.MOST_ENCODED_PER_DOCUMENT", 3)
    spellout.Annotator.load(with_transformer).annotate(" and ".join(RIVALS))
    assert len(encoded) == 3


def test_the_model_folder_holds_its_own_copy_of_the_encoder(with_transformer, encoder):
    [copy] = with_transformer.glob("versions/*/encoder.onnx")
    assert copy.read_bytes() == (encoder / "model.onnx").read_bytes()


def test_a_folder_without_an_encoder_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="give --encoder a folder"):
        spellout.learn(pages(), tmp_path / "model", context="transformer", encoder=tmp_path)
    assert not (tmp_path / "model").exists()


def variant_of(encoder, folder, files):
    shutil.copytree(encoder, folder)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(orjson.dumps(content))
    return folder


def test_an_encoder_with_external_data_is_refused_before_learning(encoder, tmp_path):
    folder = variant_of(encoder, tmp_path / "encoder", {})
    onnx.save(onnx.load(folder / "model.onnx"), folder / "model.onnx", save_as_external_data=True)
    with pytest.raises(InputError, match="no external data"):
        spellout.learn(pages(), tmp_path / "model", context="transformer", encoder=folder)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("config", "axes"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 0]),
        ({"pooling_mode_mean_tokens": True}, [1, 2]),
        ({"pooling_mode_max_tokens": True}, [1, 1]),
        ({"pooling_mode": "lasttoken"}, [0, 1]),
    ],
)
def test_the_encoders_own_pooling_is_followed_and_kept(encoder, tmp_path, config, axes):
    open_transformer(variant_of(encoder, tmp_path / "encoder", {"1_Pooling/config.json": config})).save(
        tmp_path
    )
    [vector] = TransformerEncoder.load(tmp_path).encode(["quartz quota quota"])
    assert vector[1:3] == pytest.approx(axes / np.linalg.norm(axes))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}}, "pools by weightedmean"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "needs a Dense module"),
    ],
)
def test_an_encoder_that_needs_more_than_we_do_is_refused(encoder, tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        open_transformer(variant_of(encoder, tmp_path / "encoder", files))


@pytest.mark.parametrize("variant", ["dbow", "dm"])
def test_doc2vec_puts_texts_on_one_topic_together(variant):
    texts = [row["body"] for row in company_rows()]
    model = train_doc2vec(texts, variant)
    first, second = TOPICS["quartz filter"], TOPICS["zone budget"]
    asked, same, other = model.encode([" ".join(words * 3) for words in (first[:5], first[5:], second[:5])])
    assert asked @ same > asked @ other
    assert (model.encode([" ".join(first[:5] * 3)]) == asked).all()


def test_doc2vec_adds_its_evidence_and_gives_the_same_model_each_time(tmp_path):
    first, second = (spellout.learn(pages(), tmp_path / n, starter=False, context="doc2vec") for n in "ab")
    assert first.model_id == second.model_id
    annotator = spellout.Annotator.load(tmp_path / "a", min_confidence=0)
    [explanation] = annotator.explain(f"The QF of {TOPICS['quota forecast'][0]}.")
    assert explanation.meaning == "quota forecast"
    assert all(candidate.features["nearest_context"] for candidate in explanation.candidates)


@pytest.mark.parametrize(
    ("start", "passage"), [(0, "aa bb cc"), (6, "bb cc dd"), (12, "cc dd ee")], ids=["start", "middle", "end"]
)
def test_a_passage_is_whole_words_around_the_mention(start, passage):
    assert around("aa bb cc dd ee", start, start + 2, 9) == passage
