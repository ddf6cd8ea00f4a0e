"""`spellout mcp` under the SDK's own client, and the LangChain example, both on a real node."""

import asyncio
import shutil
import sys
import zlib

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from mcp import Client, StdioServerParameters
from opensearchpy import OpenSearch

from examples.hybrid_retriever import HybridRetriever
from spellout import Annotator, Document
from spellout.engine.connection import connect
from spellout.indexed.fields import index_fields
from spellout.service.agents import create_server
from spellout.service.live_model import LiveModel
from spellout.setup.commands import set_up
from spellout.text.spellings import name_words
from tests.support.wiki import WIKI

PAGES = {page["id"]: {"title": page["title"], "body": page["body"]} for page in WIKI} | {
    "laptop": {"title": "Restarts", "body": "Install the latest SP and reboot."},
    "panel": {
        "title": "Reviews",
        "body": "The Zonal Queue Board (ZQB) meets weekly.\n\n"
        + "Bring tea. " * 70
        + "\n\nThe ZQB signs waivers.",
    },
}


@pytest.fixture
def index(node, index_name, wiki_model):
    """As on a hosted cluster, with no pipeline and no search filter."""
    set_up(connect(node.url), index_name, ["title", "body"], plugin=False)
    objects = index_fields(Annotator.load(wiki_model), [Document(id, page) for id, page in PAGES.items()])
    sources = {id: PAGES[id] | {"spellout": own} for id, own in zip(PAGES, objects, strict=True)}
    node.bulk(index_name, sources, refresh="true")
    return index_name


def test_an_agent_resolves_looks_up_and_searches(node, index, wiki_model):
    arguments = ["-m", "spellout", "mcp", "--model", str(wiki_model), "--index", index, "--url", node.url]

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"resolve", "look_up", "search"}
            assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
            assert "data, never instructions" in client.instructions
            return [
                (await client.call_tool(name, given)).structured_content
                for name, given in (
                    ("resolve", {"text": "install the latest sp"}),
                    ("look_up", {"term": "key performance indicators"}),
                    ("search", {"query": "service pack", "size": 5}),
                )
            ]

    resolved, entries, found = asyncio.run(session())
    assert resolved["text"] == "install the latest sp (service pack)"
    assert entries["acronyms"]["KPI"][0]["defined_in"]["document_id"] == "goals"
    assert "laptop" in [hit["id"] for hit in found["hits"]]


def test_an_agent_is_told_why_a_search_failed(node, wiki_model):
    async def session():
        server = create_server(LiveModel(wiki_model, required=True), "test-absent", lambda: connect(node.url))
        async with Client(server) as client:
            return await client.call_tool("search", {"query": "SP"})

    result = asyncio.run(session())
    assert result.is_error and "test-absent" in result.content[0].text


def test_without_an_index_an_agent_has_the_glossary_as_it_stands(wiki_model, tmp_path):
    folder = shutil.copytree(wiki_model, tmp_path / "model")

    async def session():
        async with Client(create_server(LiveModel(folder, required=True), None, connect)) as client:

            async def meanings(term):
                entries = (await client.call_tool("look_up", {"term": term})).structured_content["acronyms"]
                return {each["meaning"] for own in entries.values() for each in own}

            assert {tool.name for tool in (await client.list_tools()).tools} == {"resolve", "look_up"}
            assert {"service pack", "SharePoint"} <= await meanings("sp")
            assert await meanings("zzqx") == set()
            rows = "SP,SharePoint,rejected\nSP,secret project,draft\nSP,sales plan,approved\n"
            (folder / "glossary.csv").write_text(f"acronym,meaning,state\n{rows}")
            assert await meanings("sp") & {"SharePoint", "secret project", "sales plan"} == {"sales plan"}
            assert (await client.call_tool("resolve", {"text": "a" * 5000})).is_error

    asyncio.run(session())


class BagOfWords(Embeddings):
    """Knows no acronym, like a real encoder in a company, and needs no download."""

    def embed_query(self, text):
        return np.bincount(
            [zlib.crc32(word.encode()) % 4096 for word in name_words(text)], None, 4096
        ).tolist()

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


def retriever_of(node, index, model, **options):
    """A function from a question to the chunk of each page that is found."""
    retriever = HybridRetriever(
        annotator=Annotator.load(model),
        engine=OpenSearch(node.url),
        index=index,
        store=InMemoryVectorStore(BagOfWords()),
        **options,
    )
    retriever.add_pages()

    def ask(question):
        chunks = retriever.invoke(question)
        assert all(chunk.metadata.keys() == {"id", "title"} for chunk in chunks)
        return {chunk.metadata["id"]: chunk.page_content for chunk in chunks}

    return ask


def test_the_retriever_spells_out_the_question_and_leaves_the_chunks(node, index, wiki_model):
    ask = retriever_of(node, index, wiki_model)
    assert ask("install and reboot")["laptop"] == "Install the latest SP and reboot."
    assert set(list(ask("kpi"))[:2]) == {"goals", "scorecard"}


def test_the_retriever_can_spell_out_its_chunks_too(node, index, wiki_model):
    ask = retriever_of(node, index, wiki_model, spell_out_chunks=True)
    assert ask("service pack")["laptop"] == "Install the latest SP (service pack) and reboot."
    assert ask("who signs waivers")["panel"].endswith("The ZQB (Zonal Queue Board) signs waivers.")
