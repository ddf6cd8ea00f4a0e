"""How much each section speaks for each meaning."""

import numpy as np
from scipy import sparse

from spellout.arrays import Ints, Mask
from spellout.learning.mining.popularity import Tally
from spellout.learning.mining.stream import WordStream
from spellout.model.lexicon import NO_SECTIONS, Sections

# In definitions: a page that holds a meaning with its acronym, and one that holds the meaning at all.
TOGETHER_WORTH = 0.3
SPELLED_OUT_WORTH = 0.1


def count_sections(stream: WordStream, tally: Tally, groups: Ints, is_in_use: Mask, pages: Mask) -> Sections:
    """For the senses that `groups` become, from only `pages`."""
    names = sorted({page.section for page in stream.pages if page.section is not None})
    if not names:
        return NO_SECTIONS
    numbers = {name: number for number, name in enumerate(names)}
    own = [(n, numbers[page.section]) for n, page in enumerate(stream.pages) if page.section is not None]
    page, section = np.array(own).T
    membership = sparse.csr_array((pages[page].astype(float), (page, section)), (len(pages), len(names)))
    worth = tally.defined + TOGETHER_WORTH * tally.with_both + SPELLED_OUT_WORTH * tally.with_meaning
    cells = (worth[groups] @ membership).tocoo()
    # A phrase that the company never shortens says nothing about its acronym.
    kept = is_in_use[cells.row]
    keys = cells.row[kept].astype(np.int64) * len(names) + cells.col[kept]
    order = np.argsort(keys)
    return Sections(numbers, keys[order], cells.data[kept][order].astype(np.float32))
