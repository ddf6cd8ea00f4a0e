"""Gathering what curators need to decide: how much each acronym is used, and sentences that show how."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from spellout.inference.annotator import Annotator
from spellout.inference.pipeline import Pipeline
from spellout.learning.mining.miner import Mined
from spellout.learning.mining.sample import Page
from spellout.model.evidence import Evidence, Phrase, Sentence, Usage
from spellout.model.lexicon import Lexicon
from spellout.model.model import Model
from spellout.progress import Progress
from spellout.records import Document, Mention
from spellout.text.words import BREAK

UNRESOLVED_USES = 5
USES_PER_MEANING = 3
LONG_FORMS_PER_MEANING = 2
PHRASES_PER_ACRONYM = 5
# Characters on each side of the marked words.
REACH = 110
_LONGEST_WORD = 20
_SMALL_WORD = re.compile(r"(?:(?<![\w.])[a-z]+ \(?|[^\W\d_A-Za-z] ?)\Z")
_GAP = re.compile(r"\W*(?:and\W+)?")
_LATIN = re.compile("[a-z]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|[。\n]\s*")


def gather_evidence(mined: Mined, model: Model, progress: Progress) -> Evidence:
    """Annotates the sample with the finished model, since only that shows where it is unsure."""
    acronyms: dict[str, Usage] = defaultdict(Usage)
    quoted: dict[tuple[str, str | None], dict[int, Sentence]] = defaultdict(dict)
    pages = mined.tokens.pages
    documents = (Document(p.id, {"body": p.text}, p.section, p.thread) for p in pages)
    annotations = Annotator("", Pipeline(model)).annotate_documents(documents)
    tracked = progress.track(annotations, "Trying the model", len(pages))
    for page, annotation in zip(pages, tracked, strict=True):
        mentions = [mention for mention in annotation.mentions if mention.acronym in mined.usage]
        for mention in mentions:
            usage = acronyms[mention.acronym]
            usage.mentions += 1
            before = max(0, mention.start - _LONGEST_WORD)
            is_initials = page.text[mention.start + 1] == "."
            usage.outside_prose += is_initials or not _SMALL_WORD.search(page.text, before, mention.start)
            # AK2 is more likely a code than a use of AK, so no decision is known to put it right.
            is_numbered = page.text[mention.end : mention.end + 1].isdigit()
            usage.unresolved += mention.meaning is None and not is_numbered
            usage.doubt += 0 if mention.meaning is None else 1 - mention.confidence
        # The last mention is less often in a heading than the first.
        for acronym, mention in {mention.acronym: mention for mention in mentions}.items():
            acronyms[acronym].documents += 1
            if mention.source != "document":
                _quote(page, mention, quoted[acronym, mention.meaning])
    times = mined.tokens.times_written
    for acronym, usage in acronyms.items():
        if acronym.isupper() and acronym.lower() not in model.lexicon.forms:
            usage.as_word = times[acronym.lower()] + times[acronym.capitalize()]
    for (acronym, _), sentences in sorted(quoted.items(), key=lambda item: item[0][1] is not None):
        acronyms[acronym].sentences += sentences.values()
    for acronym, sentence in _spelled_out(mined, model.lexicon):
        if acronym in acronyms:
            acronyms[acronym].sentences.append(sentence)
    for acronym, phrase, count in mined.passed_over:
        if acronym in acronyms and len(phrases := acronyms[acronym].phrases) < PHRASES_PER_ACRONYM:
            phrases.append(Phrase(phrase, count))
    return Evidence(dict(sorted(acronyms.items())))


def _quote(page: Page, mention: Mention, by_thread: dict[int, Sentence]) -> None:
    """Pages are in order of hash, so the first few are a fair few. No two share a thread or words."""
    most = UNRESOLVED_USES if mention.meaning is None else USES_PER_MEANING
    if len(by_thread) < most and page.thread_key not in by_thread:
        sentence = _sentence(page, mention.start, mention.end, None)
        if all(sentence.text != other.text for other in by_thread.values()):
            by_thread[page.thread_key] = sentence


def _spelled_out(mined: Mined, lexicon: Lexicon) -> Iterator[tuple[str, Sentence]]:
    """From the pages that define a meaning, then those that use its acronym too."""
    statistics = mined.statistics
    weights = statistics.with_meaning + statistics.with_both + statistics.defined
    for sense, group in zip(lexicon.senses, mined.groups_of(lexicon).tolist(), strict=True):
        own = slice(*weights.indptr[group : group + 2])
        if sense.acronym not in lexicon.usage or own.start == own.stop:
            continue
        best_first = sorted(zip(-weights.data[own], weights.indices[own], strict=True))
        for _, number in islice(best_first, LONG_FORMS_PER_MEANING):
            page = mined.tokens.pages[number]
            defined = (
                d.span for d in page.definitions if statistics.group_of.get((d.acronym, d.wording)) == group
            )
            if span := next(defined, None):
                yield sense.acronym, _sentence(page, span.long_start, span.long_end, sense.meaning)
            elif place := _place_of(sense.spellings, page.text):
                yield sense.acronym, _sentence(page, *place, sense.meaning)


def _place_of(spellings: Sequence[str], text: str) -> tuple[int, int] | None:
    """Without a pattern for each meaning, since to compile thousands takes seconds."""
    small = text.replace("İ", "i").lower()  # The one letter whose small form is longer.
    for spelling in sorted(spellings, reverse=True):
        # A spelling has BREAK for a comma, and "and" for an ampersand.
        words, start = [word for word in spelling.split() if word not in (BREAK, "and")], -1
        while words and (start := small.find(words[0], start + 1)) >= 0:
            end = start + len(words[0])
            for word in words[1:]:
                if not ((gap := _GAP.match(small, end)) and small.startswith(word, gap.end())):
                    break
                end = gap.end() + len(word)
            else:
                if not _LATIN.search(small[start - 1 : start] + small[end : end + 1]):
                    return start, end
    return None


def _sentence(page: Page, start: int, end: int, meaning: str | None) -> Sentence:
    text = page.text
    *earlier, before = _SENTENCE_END.split(text[max(0, start - REACH) : start + 1])
    after, *later = _SENTENCE_END.split(text[end : end + REACH])
    before = before[:-1]
    if start > REACH and not earlier:
        before = "…" + (before.partition(" ")[2] or before)
    if end + REACH < len(text) and not later:
        after = (after.rpartition(" ")[0] or after) + "…"
    before = before.lstrip()
    quoted = before + text[start:end] + after.rstrip()
    place = len(before), len(before) + end - start
    return Sentence(quoted, *place, page.id, page.title, page.section, meaning)
