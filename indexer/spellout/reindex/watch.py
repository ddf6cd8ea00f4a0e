"""Keeps an index annotated by polling, where no plugin can do it at ingest."""

import time
from collections.abc import Iterator
from dataclasses import replace

from spellout.engine.errors import AccessError
from spellout.errors import EngineError, InputError, ModelError
from spellout.model.folder import fingerprint
from spellout.progress import SILENT
from spellout.reindex.agreement import OtherModelError
from spellout.reindex.in_place import annotate_new, reindex
from spellout.reindex.job import Job, Tally
from spellout.reindex.sources import writable_sources

POLL_SECONDS = 2


def keep_annotated(job: Job, index: str, *, verify: bool = False) -> Iterator[Tally]:
    """Never ends. Yields the tally of a whole reindex, then of each poll; a new model starts that over.

    Once it has begun, it outlasts an engine that goes away and a model folder that breaks.
    """
    seen = job.model and fingerprint(job.model)
    yield reindex(job, index, verify=verify)
    is_model_new, last_problem = False, None
    while True:
        time.sleep(POLL_SECONDS)
        try:
            if job.model and seen != (current := fingerprint(job.model)):
                seen = current
                reloaded = replace(job)
                job.progress.note(f"The model is now {reloaded.annotator.model_id}.")
                job, is_model_new = reloaded, True
            yield reindex(job, index, verify=verify) if is_model_new else _poll(job, index)
            is_model_new, last_problem = False, None
        except (AccessError, OtherModelError):
            raise
        except (EngineError, InputError, ModelError) as error:
            if str(error) != last_problem:
                job.progress.note(f"Still watching: {error}")
            last_problem = str(error)


def _poll(job: Job, index: str) -> Tally:
    tally = Tally()
    # Resolved anew each time, to follow a rollover.
    for source in writable_sources(job.engine, index, SILENT):
        tally.add(annotate_new(job, source))
    return tally
