import bz2
import gzip
import json
import tracemalloc
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.errors import InputError
from spellout.learning.wikipedia.build import build
from spellout.learning.wikipedia.claims import gather, stands_for
from spellout.learning.wikipedia.dumps import read_batches
from spellout.learning.wikipedia.wikitext import WikiPage, prose
from spellout.model.public import read_public

REAL_DUMPS = Path(__file__).parents[4] / "shared" / "data" / "wikipedia"


def article(title, *revisions, namespace=0):
    texts = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>{escape(title)}</title><ns>{namespace}</ns>{texts}</page>"


def redirect(title, target):
    return f"<page><title>{escape(title)}</title><ns>0</ns><redirect title={quoteattr(target)}/></page>"


def dump(pages, language="en"):
    root = f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">'
    return f"{root}{''.join(pages)}</mediawiki>".encode()


PAGES = [
    article(
        "TQ",
        "'''TQ''' may refer to:\n* [[Task queue]], in computing\n* [[Tidal quay (harbours)|Tidal quay]]\n"
        "* Tasting quota, a limit in vineyards\n* [[Devon]]\n* [[TQ (singer)]]\n{{disambiguation}}",
    ),
    article(
        "Task queue",
        "{{Infobox\n| mascot = walrus\n}}\nA '''task queue''' ('''TQ''') hands [[Job (computing)|jobs]] to "
        "workers.<ref>Giraffe Press</ref> The workers retry jobs.<!-- zebra -->\n[[Category:Okapi]]",
    ),
    article("Tidal quay (harbours)", "Vandalised.", "A tidal quay lets boats moor at high water."),
    redirect("Job list", "Work list"),
    redirect("Work list", "Task queue"),
    article("Broker", "It fills a [[task_queue#Use|TQ]], and drains the [[task queue|TQ]]."),
    article("Scheduler", "It reads [[Job list|TQs]]."),
    article("Worker", "It polls a [[Work list|''TQ'']]."),
    article("Port", "Boats use the [[Tidal quay (harbours)|TQ]]. See [[TQ]]."),
    article("Song", "It is by [[TQ (singer)|TQ]]."),
    article("Talk:Port", "A [[Tidal quay (harbours)|TQ]] or [[Trick question|TQ]]?", namespace=1),
    redirect("LHB", "Lunar harvest board"),
    redirect("LHX", "Lunar harvest board"),
    article("ORCA", "The '''Ocean Research and Charting Agency''' ('''ORCA''') maps the seabed."),
    redirect("Ocean Reserch and Charting Agency", "ORCA"),
    article("Baking", "Use a slow proofing drawer (SPD) for dough. Try a wet crumb test (WCT)."),
    article("Bread", "A slow proofing drawer (SPD) warms dough."),
    redirect("RL", "Round loop"),
    redirect("Round loop", "RL"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "dump.xml").write_bytes(dump(PAGES))
    command = ["public", "build", str(folder / "dump.xml"), "--output", str(folder / "public.jsonl")]
    result = CliRunner().invoke(app, [*command, "--workers", "1"], catch_exceptions=False)
    assert "Wrote 7 meanings" in result.stdout
    return folder / "public.jsonl"


def meanings_of(path, acronym):
    return {found.meaning: found for found in read_public(path) if found.acronym == acronym}


def test_a_disambiguation_page_gives_only_the_items_that_spell_the_acronym(built):
    assert list(meanings_of(built, "TQ")) == ["task queue", "Tidal quay", "Tasting quota"]


def test_popularity_counts_linking_pages_through_redirects(built):
    # Three pages, one and none, of five with the singer's; smoothing adds a half to each, and one.
    shares = [found.popularity for found in meanings_of(built, "TQ").values()]
    assert shares == pytest.approx([3.5 / 7.5, 1.5 / 7.5, 0.5 / 7.5])


def test_a_redirect_gives_a_meaning_only_if_the_letters_fit(built):
    assert list(meanings_of(built, "LHB")) == ["Lunar harvest board"]
    assert meanings_of(built, "LHX") == {}


def test_an_article_named_by_its_acronym_outranks_a_misspelt_redirect(built):
    (orca,) = meanings_of(built, "ORCA").values()
    assert (orca.meaning, orca.variants) == ("Ocean Research and Charting Agency", ())
    assert "seabed" in orca.context


def test_a_definition_in_passing_needs_a_second_page(built):
    assert "dough" in meanings_of(built, "SPD")["slow proofing drawer"].context
    assert meanings_of(built, "WCT") == {}


def test_context_is_the_prose_of_the_meanings_own_page(built):
    context = meanings_of(built, "TQ")["task queue"].context
    assert context == {"jobs": 1, "workers": 1, "task": 0.71, "queue": 0.71, "hands": 0.71, "retry": 0.71}


def test_only_the_last_revision_counts(built):
    context = meanings_of(built, "TQ")["Tidal quay"].context
    assert "boats" in context and "vandalised" not in context


def test_a_meaning_with_no_page_takes_its_context_from_the_list(built):
    assert "vineyards" in meanings_of(built, "TQ")["Tasting quota"].context


def test_compressed_shards_in_any_order_give_the_same_file(built, tmp_path):
    shards = [tmp_path / name for name in ("3.xml", "2.xml.gz", "1.xml-p1p9.bz2")]
    shards[0].write_bytes(dump(PAGES[2::3]))
    shards[1].write_bytes(gzip.compress(dump(PAGES[1::3])))
    multistream = dump(PAGES[::3])
    shards[2].write_bytes(bz2.compress(multistream[:300]) + bz2.compress(multistream[300:]))
    build([*shards, shards[0]], tmp_path / "public.jsonl", workers=2)
    assert (tmp_path / "public.jsonl").read_bytes() == built.read_bytes()
    assert len(list(tmp_path.iterdir())) == 4


def test_a_built_file_plugs_into_learn(built, tmp_path):
    docs, model = tmp_path / "docs.jsonl", str(tmp_path / "model")
    docs.write_text(json.dumps({"id": "1", "body": "The ORCA maps the seabed."}))
    run = CliRunner().invoke
    run(app, ["learn", str(docs), "--public", str(built), "--model", model], catch_exceptions=False)
    annotated = run(app, ["annotate", str(docs), "--model", model, "--min-confidence", "0"])
    (mention,) = json.loads(annotated.stdout)["mentions"]
    assert (mention["meaning"], mention["source"]) == ("Ocean Research and Charting Agency", "public")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.xml", dump(PAGES)[:-40], "Cannot read"),
        ("cut.xml.bz2", bz2.compress(dump(PAGES))[:-40], "Cannot read"),
        ("cut.xml.gz", gzip.compress(dump(PAGES), mtime=0)[:-40], "Cannot read"),
        ("plain.xml.bz2", dump(PAGES), "Cannot read"),
        ("empty.xml", b"", "Cannot read"),
        ("error.xml", b"<html><body>Not found</body></html>", "not a MediaWiki dump"),
        ("stubs.xml", dump([article("Port", "")], language="zzz"), "explain no acronym"),
        ("absent.xml", None, "does not exist"),
        (".", None, "is a folder; name the dumps"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_dump_is_refused_and_the_old_file_stays(built, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    before = built.read_bytes()
    with pytest.raises(InputError, match=message):
        build([tmp_path / name], built, workers=1)
    assert built.read_bytes() == before
    assert sorted(path.name for path in built.parent.iterdir()) == ["dump.xml", "public.jsonl"]


@pytest.mark.parametrize(
    ("output", "message"), [("dump.xml", "not a file of public meanings"), ("absent/out", "not a folder")]
)
def test_a_bad_output_is_refused(built, output, message):
    with pytest.raises(InputError, match=message):
        build([built.with_name("dump.xml")], built.parent / output, workers=1)


def test_reading_holds_a_small_part_of_the_dump(tmp_path):
    text = "word " * 10_000
    pages = [article(f"Page {n}", text) for n in range(200)] + [article("Much edited", *[text] * 200)]
    (tmp_path / "dump.xml").write_bytes(dump(pages))
    tracemalloc.start()
    count = sum(len(batch.pages) for batch in read_batches([tmp_path / "dump.xml"], 1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 201
    assert peak < 4_000_000


@pytest.mark.parametrize(
    ("acronym", "name", "fits"),
    [
        ("DB", "Database", True),
        ("XML", "Extensible Markup Language", True),
        ("AA", "Asia", False),
        ("AAA", "A.A.A.", False),
        ("PhD", "Ph.D.", False),
        ("WXYZ", "WXYZ-TV station", False),
        ("SP", "List of service packs", False),
    ],
)
def test_which_titles_spell_an_acronym_out(acronym, name, fits):
    assert stands_for(acronym, name) == fits


def test_the_page_of_a_word_gives_no_longer_words_as_meanings():
    text = "* [[Tarmac]]\n* [[Tidal and river model]]\n{{disambiguation}}"
    assert [claim.meaning for claim in gather([WikiPage("Tarm", text)]).claims] == ["Tidal and river model"]


PIECES = ["[[", "]]", "{{", "}}", "|", "'''", "<ref>", "</ref>", "<!--", "\n* ", "\n", " (", ")", "#", "&#0;"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, "TQ", "task queue", " ", "é"]), max_size=30).map("".join))
def test_broken_markup_invents_nothing(markup):
    pages = [WikiPage("TQ", markup), WikiPage("Other", markup)]
    assert all("task queue" in claim.meaning.lower() for claim in gather(pages).claims)
    assert prose(pages[0]).count("task") <= markup.count("task")


@pytest.mark.skipif(not REAL_DUMPS.is_dir(), reason="the sample dumps are not beside the checkout")
def test_real_dumps(tmp_path):
    output = tmp_path / "public.jsonl"
    assert build(sorted(REAL_DUMPS.iterdir()), output, workers=2) > 500
    ascii_code = meanings_of(output, "ASCII")["American Standard Code for Information Interchange"]
    assert ascii_code.popularity > 0.8 and "bit" in ascii_code.context
    assert {"American Automobile Association", "Associazione Arma Aeronautica"} < set(
        meanings_of(output, "AAA")
    )
