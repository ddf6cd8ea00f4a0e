"""All that `run` asks of a cluster, in this process and with the credentials in its environment."""

import shutil
from functools import partial

from spellout.cli.learn import learn_again
from spellout.engine.connection import connect
from spellout.keeper.rounds import Keeper, Orders
from spellout.model.folder import Readable
from tests.support.documents import create, load
from tests.support.reindexing import PATCHING, SERVICE_PACK, pairs
from tests.support.service import wait_until
from tests.support.wiki import WIKI


def unannotated_alias(node, alias):
    create(node, f"{alias}-000001", aliases={alias: {"is_write_index": True}})
    load(node, alias, {row["id"]: row for row in WIKI})
    return alias


def keep_through_a_rollover(node, alias, folder, served):
    """Without a model that is `served` to the nodes, it learns the first."""
    if served:
        shutil.copytree(served, folder)
    else:
        folder.mkdir()
    orders = Orders(
        target=alias,
        folder=folder,
        connect=partial(connect, node.url),
        learn=partial(learn_again, alias, folder, node.url),
        readable=Readable(alias, None),
        rate=1000,
    )
    keeper = Keeper(orders)

    def is_annotated(id):
        keeper.do_round()
        assert keeper.state.problem is None
        return pairs(node, alias)[id] == SERVICE_PACK

    wait_until(lambda: is_annotated("patching"), 300, pause=1)
    node.call("POST", f"/{alias}/_rollover")
    load(node, alias, {"later": PATCHING})
    wait_until(lambda: is_annotated("later"), 300, pause=1)
    node.remove(alias)
