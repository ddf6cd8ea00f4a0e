import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout import Annotator
from spellout.text.readable import readable

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("<P CLASS=x>one<BR>two</P>", "one\ntwo"),
        ("<a href=\"/x?a>b\" title='VPN'>one</a>", "one"),
        ("<p>one\n   two</p><pre>a\n b</pre>", "one two\n\na\n b"),
        ("one<!-- SLA --><script>if (a<b) SP()</script> two", "one two"),
        ("<term>SP</term><text>service pack (<x>SP</x>)</text>", "SP\nservice pack (SP)"),
        ("<table>\n<tr>\n<th>SP</th>\n<td><p>a</p><p>b</p></td></tr></table>", "| SP | a b |"),
        ("<item><![CDATA[<b>one</b> &amp; two]]></item>", "one & two"),
        ("cost<sup>2</sup> I<sup>2</sup>C plan<sup><a href='#n'>[3]</a></sup>", "cost I2C plan"),
        ("&#82;&#x26;D&nbsp;&lt;b&gt;", "R&D <b>"),
        (
            '[one](https://x.example/a_(b) "SLA") ![two](i.png) [three][1]\n\n[1]: /x',
            "one two three\n\n[1]: /x",
        ),
        ("**é _one_** ~~two~~ __three__ \\(four\\)", "é one  three (four)"),
        ("a ~~*b* c~~d ~e~", "a d e"),
        ("<p>a <del>b</del><ins>c</ins> <s>d</s> <strike>e</strike>f</p>", "a c f"),
        ('<p>a <span style="text-decoration: line-through">b <span>c</span> d</span> e</p>', "a e"),
        (
            "[one|https://x.example] <https://x.example|two> three<https://x.example> [[p|four]]",
            "one two three four",
        ),
        ("plan[^note] plan[12] plan† ¹plan API™", "plan plan plan plan API"),
        ("> one\r\n> two\r\n>> three\r\nfour", "one\r\ntwo\r\n\nthree\r\n\nfour"),
        ("> mainte-\n> nance, data-  \r\n>  base, sched\xad\n> ule", "maintenance, database, schedule"),
        (
            "third-\nparty ML-\nKEM E-Mail-\nAdresse Prüf-\nstelle",
            "third-party ML-KEM E-Mail-Adresse Prüfstelle",
        ),
        ("the on-line or on-\nline form", "the on-line or on-line form"),
        (
            "ＳＬＡ（ﾃﾞｰﾀ） e\u0301 o\ufb03ce S\u200bLA 𝐀𝐏𝐈 \u1112\u1161\u11ab",
            "SLA(データ) é office SLA API 한",
        ),
    ],
)
def test_what_a_reader_sees(written, seen):
    assert readable(written).text.strip() == seen


@pytest.mark.parametrize(
    "text",
    [
        "Run ping <server name> or mail <ops@example.com> if a < b and c > d.",
        "List<T>, R&D; AT&T and ?a=1&copy=2",
        "2 * 3 * 4, *.txt, MAX_SIZE and _DNS_CACHE",
        "service pack [SP], and - a list\n- of items",
        "pre-\nand post-sales",
        "“Größe” — ①API 漢字",
    ],
)
def test_text_without_markup_is_left_as_it_is(text):
    assert readable(text).is_original
    assert readable(text).text is text


@pytest.mark.parametrize(
    "unit", ["<a ", "<!--", '<a b="', "<![x", "[", "[a](", "*a ", " _a", "&", "\u0301", "a-\n"]
)
def test_long_runs_of_broken_markup_hide_nothing(unit):
    assert readable(unit * 30_000 + "\n\nThe end.").text.endswith("\nThe end.")


MARKUP = [
    *(
        "<p>",
        "</p>",
        "<b>",
        "</b>",
        "<td>",
        "<sup>",
        "</sup>",
        '<abbr title="x &amp; y">',
        "</abbr>",
        "<![CDATA[",
    ),
    *("]]>", "<!--", "-->", "&amp;", "&#0;", "](u)", "[^1]", "\n> ", "-\n", "ﬁ", "\u0301", "²", "\xad", "**"),
    *"<>[]()*_\\\n 1é",
]


@seeded
@given(st.lists(st.sampled_from([*MARKUP, "Q", "Q", "Q"]), max_size=30))
def test_in_any_jumble_of_markup_a_letter_leads_back_to_itself(pieces):
    written = "Q\n\n" + "".join(pieces)
    seen = readable(written)
    places = [seen.original(at, at + 1) for at, letter in enumerate(seen.text) if letter == "Q"]
    assert {written[start:end] for start, end in places} == {"Q"}
    assert places == sorted(set(places))


def full_width(word):
    return "".join(chr(ord(c) + 0xFEE0) if c.isascii() else c for c in word)


WORD_DRESSES = [
    str,
    "<b>{}</b>".format,
    '<span class="VPN" title="(a > b)">{}</span>'.format,
    "[{}](https://example.com/SLA)".format,
    "**{}**".format,
    "_{}_".format,
    "{}[^1]".format,
    "{}²".format,
    lambda word: "".join(f"&#{ord(c)};" for c in word),
    lambda word: word.replace("fi", "ﬁ"),
    lambda word: f"{word[:2]}\xad{word[2:]}",
    lambda word: unicodedata.normalize("NFD", word),
    lambda word: f"{word[:-3]}-\n{word[-3:]}" if word.islower() else word,
    full_width,
]
TEXT_DRESSES = [
    str,
    "<div><p>Notes</p>{}</div>".format,
    "<body-text><![CDATA[{}]]></body-text>".format,
    lambda text: "> > " + text.replace("\n", "\n> > "),
    lambda text: text.replace(" (", "&nbsp;("),
]
WORDS = ["qualification", "financial", "équipement", "verification", "workshop", "journal"]


@pytest.fixture(scope="module")
def annotator():
    return Annotator.load()


@seeded
@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4, unique=True), st.data())
def test_dressing_a_text_changes_no_meaning_and_offsets_still_point_at_the_acronym(annotator, words, data):
    acronym = "".join(word[0] for word in words).upper()

    def dressed(word):
        return data.draw(st.sampled_from(WORD_DRESSES))(word)

    long = " ".join(map(dressed, words))
    text = f"Fill in the {long} ({dressed(acronym)}) first.\n"
    text += f"Send the {dressed(acronym)} over {dressed('HTTP')} now."
    text = data.draw(st.sampled_from(TEXT_DRESSES))(text)
    plain = annotator.annotate(
        f"Fill in the {' '.join(words)} ({acronym}) first.\nSend the {acronym} over HTTP now."
    )
    mentions = annotator.annotate(text).mentions
    assert [m.meaning for m in mentions] == [m.meaning for m in plain.mentions]
    assert [m.meaning for m in mentions[:2]] == [" ".join(words)] * 2
    assert [readable(text[m.start : m.end]).text for m in mentions] == [acronym, acronym, "HTTP"]
    assert not any(text[m.start] in "<[*_" or text[m.end - 1] in ">)*_²" for m in mentions)
