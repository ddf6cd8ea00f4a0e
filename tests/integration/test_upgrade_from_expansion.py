"""An index in which spellout 0.2.0 put meanings among the terms of the user's fields.

That release, with its own plugin, made the snapshots: on OpenSearch 2.19 and Elasticsearch 8.18.0.
"""

import json
import shutil
from pathlib import Path

from spellout.local.home import give_to_engine
from tests.support.cluster import Cluster
from tests.support.documents import create, load, stored
from tests.support.expanding import match, phrase, text

STORED = Path(__file__).resolve().parents[1] / "stored/expanded-0.2.0"
FALSE_PHRASE = phrase("body", "key target")


def restore(node, index):
    folder = Path(node.settings["path.repo"], index)
    shutil.unpack_archive(STORED / f"{node.kind}.zip", folder)
    give_to_engine(folder.parent)
    for name, pipeline in json.loads((STORED / "pipelines.json").read_text()).items():
        node.call("PUT", f"/_ingest/pipeline/{name}", pipeline)
    repository = {"type": "fs", "settings": {"location": str(folder), "readonly": True}}
    node.call("PUT", f"/_snapshot/{index}", repository)
    renamed = {"rename_pattern": "expanded", "rename_replacement": index}
    node.call("POST", f"/_snapshot/{index}/release/_restore", renamed, wait_for_completion="true")
    node.call("DELETE", f"/_snapshot/{index}")


def test_it_opens_takes_writes_and_is_clean_after_setup_and_reindex(node, index_name, annotator_service):
    cluster, plain = Cluster(node), f"{index_name}-plain"
    restore(node, index_name)
    assert set(cluster.ids(index_name, FALSE_PHRASE)) == {"kpi", "goals"}

    assert cluster.pairs(index_name) == ["SP: service pack"]
    node.call(
        "POST", f"/{index_name}/_update/site", {"doc": {"body": "Review the KPI target."}}, refresh="true"
    )
    assert "site" not in cluster.ids(index_name, FALSE_PHRASE)

    cluster.run("setup", index_name)
    cluster.run("reindex", index_name, "--model", annotator_service.model)
    sources = {id: hit["_source"] for id, hit in stored(node, index_name).items()}
    for source in sources.values():
        assert not any(source["spellout"].get(name) for name in ("expansions", "implied"))
        del source["spellout"]
    create(node, plain, {"properties": {"title": text(), "body": text()}})
    load(node, plain, sources)

    for query in (FALSE_PHRASE, match("body", "performance"), match("body", "pack")):
        assert set(cluster.ids(index_name, query)) == set(cluster.ids(plain, query))
    assert "kpi" in cluster.ids(index_name, phrase("body", "key performance indicator"))
