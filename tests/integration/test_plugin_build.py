"""`spellout plugin build`, and the parts of the plugin that need no node."""

import subprocess
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.local.plugin import compile_jar, plugin_sources
from tests.support import engines


def build(home, output, jdk=None):
    variables = dict.fromkeys(("ES_JAVA_HOME", "OPENSEARCH_JAVA_HOME"), jdk and str(jdk))
    return CliRunner().invoke(
        app, ["plugin", "build", "--engine-home", home, "--output", output], env=variables
    )


def descriptor(result):
    assert result.exit_code == 0, result.exception
    with zipfile.ZipFile(result.stdout.strip()) as archive:
        return archive.read("plugin-descriptor.properties").decode().splitlines()


def test_it_builds_the_very_zip_that_the_test_nodes_install(distribution, tmp_path):
    result = build(distribution.home, tmp_path / "new folder", distribution.jdk)
    assert f"{distribution.kind}.version={distribution.version}" in descriptor(result)
    assert Path(result.stdout.strip()).read_bytes() == engines.plugin_bytes(distribution)
    assert f"bin/{distribution.kind}-plugin install file://" in result.stderr


@pytest.mark.parametrize(
    ("jar", "cause"),
    [("other.jar", "not the home of one"), ("elasticsearch-7.17.0.jar", "use 8.18 or later")],
)
def test_a_folder_with_no_supported_server_is_refused(tmp_path, jar, cause):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / jar).touch()
    assert cause in str(build(tmp_path, tmp_path).exception)


@pytest.fixture(scope="module")
def run_with_core(distribution, tmp_path_factory):
    """Runs one of the tests' Java programs beside the plugin's core, and gives the words that it prints."""
    names = ("FillQueue", "CheckUrls", "SurviveErrors")
    programs = [Path(engines.__file__).with_name(f"{name}.java") for name in names]
    jar = tmp_path_factory.mktemp("core") / "core.jar"
    jar.write_bytes(compile_jar(distribution, [*plugin_sources(distribution), *programs]))
    java = [distribution.jdk / "bin/java", "-Dlog4j2.level=OFF", "-cp", f"{jar}:{distribution.home}/lib/*"]
    return lambda name, *more: subprocess.check_output([*java, f"spellout.{name}", *more], text=True).split()


@pytest.mark.one_of_each_kind
def test_the_queue_refuses_documents_past_its_bounds(run_with_core):
    assert run_with_core("FillQueue") == ["100000", "250", "128", "1"]


@pytest.mark.one_of_each_kind
def test_an_error_costs_one_batch_and_leaves_the_timeout_in_force(run_with_core):
    printed = run_with_core("SurviveErrors")
    assert printed.count("~spellout_pending") == 21
    assert " ".join(printed).endswith("no answer within spellout.annotator.timeout")


@pytest.mark.one_of_each_kind
def test_plain_http_beyond_loopback_is_refused_unless_it_is_allowed(run_with_core):
    """The addresses are only read as settings. Nothing is sent to them."""
    near = ["http://127.0.0.1:8750", "http://127.8.9.1", "http://LocalHost/", "http://[::1]:1"]
    far = ["http://annotator.test:8750", "http://192.0.2.1", "http://127.0.0.1.test", "http://localhost.test"]
    urls = [*near, "https://annotator.test", *far]
    assert run_with_core("CheckUrls", "false", *urls) == ["taken"] * 5 + ["refused"] * 4
    assert run_with_core("CheckUrls", "true", *urls) == ["taken"] * 9
