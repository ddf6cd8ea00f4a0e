"""What only one document holds may be its secret. A thread counts as one document, and so do copies."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from spellout.arrays import Ints
from spellout.learning.mining.candidates import Proposal
from spellout.learning.mining.popularity import Tally
from spellout.learning.mining.stream import WordStream
from spellout.learning.mining.variants import Group
from spellout.model.evidence import Withheld
from spellout.text.spellings import meaning_key


def shared_acronyms(stream: WordStream) -> set[str]:
    held = {(acronym, page.holder) for page in stream.pages for acronym in page.mentions}
    return {acronym for acronym, holders in Counter(acronym for acronym, _ in held).items() if holders > 1}


def unshared(proposals: Sequence[Proposal], tally: Tally, stream: WordStream) -> dict[int, str]:
    """The numbers of the proposals that must not spread, each with the id of the document that defines it."""
    holding, acronyms = tally.with_meaning + tally.defined, shared_acronyms(stream)
    found = {}
    for number, proposal in enumerate(proposals):
        is_shared = len(set(stream.holders[_row(holding, number)].tolist())) > 1
        # A code name can be the secret too, though it stands for common words.
        is_code_name = proposal.definitions and proposal.acronym not in acronyms
        if not (proposal.public or proposal.listed) and (is_code_name or not is_shared):
            found[number] = next((stream.pages[page].id for page in _row(tally.defined, number)), "")
    return found


def withheld_meanings(kept_back: Iterable[tuple[Proposal, str]], learned: Sequence[Group]) -> list[Withheld]:
    """Those worth a curator's time: someone defined them, and the model lacks them."""
    known = {(group.acronym, meaning_key(p.spelling)) for group in learned for p in group.proposals}
    return [
        Withheld(proposal.acronym, proposal.usual_form, document_id)
        for proposal, document_id in kept_back
        if proposal.definitions and (proposal.acronym, meaning_key(proposal.spelling)) not in known
    ]


def has_several_holders(chosen: sparse.csr_array, holders: Ints, bags: sparse.csr_array) -> sparse.csr_array:
    """For each row and term, whether the row's `chosen` bags that have the term differ in their holders.

    They do if the holders' numbers have any variance, which takes three products and no list of them.
    """
    rows, terms = (sparse.csr_array(matrix.sign(), dtype=np.int64) for matrix in (chosen, bags))
    count, total, squares = (
        sparse.csr_array(rows.multiply(holders.astype(np.int64) ** power)) @ terms for power in range(3)
    )
    return sparse.csr_array(count.multiply(squares) != total.multiply(total))


def _row(matrix: sparse.csr_array, row: int) -> Ints:
    return np.asarray(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]])
