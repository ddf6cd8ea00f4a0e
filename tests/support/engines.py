"""The engine versions under test, downloaded once into the user's cache."""

import os
import shutil
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from spellout.atomic import replacing
from spellout.errors import InstallError
from spellout.local import node
from spellout.local.distribution import Distribution, install_from_conda
from spellout.local.home import cache_folder, readable_by_engine
from spellout.local.plugin import build_plugin, compile_jar

NEWEST_OF_EACH_KIND = ("elasticsearch-9.5.3", "opensearch-3.8.0")
# The local node, and the oldest OpenSearch. Its project's other plugins can be had for these two.
FROM_CONDA = ("opensearch-3.5", "opensearch-2.19")
ENGINES = (
    *NEWEST_OF_EACH_KIND,
    *FROM_CONDA,
    "elasticsearch-8.19.21",
    "elasticsearch-8.18.0",
    "opensearch-2.19.6",
)

_SERVICES_IN_VERSION_8 = """
    Settings settings, org.elasticsearch.common.io.stream.NamedWriteableRegistry registry,
    org.elasticsearch.rest.RestController controller,
    org.elasticsearch.common.settings.ClusterSettings cluster,
    org.elasticsearch.common.settings.IndexScopedSettings index,
    org.elasticsearch.common.settings.SettingsFilter filter,
    org.elasticsearch.cluster.metadata.IndexNameExpressionResolver resolver"""


def chosen_engines():
    """SPELLOUT_TEST_ENGINES is "all", or names. The beginning of a name stands for the first that has it."""
    wanted = os.environ.get("SPELLOUT_TEST_ENGINES") or ",".join(NEWEST_OF_EACH_KIND)
    if wanted == "all":
        return list(ENGINES)
    chosen = {next((e for e in ENGINES if e.startswith(name.strip())), None) for name in wanted.split(",")}
    assert None not in chosen, f"SPELLOUT_TEST_ENGINES names an engine that is none of {ENGINES}"
    return [name for name in ENGINES if name in chosen]


def engine_of(item):
    """The name of the engine that a collected test runs on, if it takes one."""
    return item.callspec.params.get("distribution") if hasattr(item, "callspec") else None


@cache
def fetch(name):
    kind, version = name.split("-")
    if name in FROM_CONDA:
        return node.opensearch(version)
    home = cache_folder() / name
    jdk = node.opensearch().jdk
    with FileLock(f"{home}.lock"), readable_by_engine():
        if not home.exists():
            _unpack_test_build(kind, version, home)
        distribution = Distribution.at(home, jdk=jdk)
        if kind == "elasticsearch":
            _add_stand_ins(distribution)
        elif version.startswith("2."):
            _borrow_modules(distribution, node.opensearch("2.19"))
    return distribution


@cache
def plugin_bytes(distribution):
    with tempfile.TemporaryDirectory() as scratch:
        build_plugin(distribution, Path(scratch, "plugin.zip"))
        return Path(scratch, "plugin.zip").read_bytes()


def opensearch_plugin(name, distribution):
    """The unpacked zip of one of the OpenSearch project's plugins, for that server."""
    home = cache_folder() / f"{name}-{distribution.version}"
    with FileLock(f"{home}.lock"), readable_by_engine():
        if not home.exists():
            with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
                maven_copy(f"org.opensearch.plugin:{name}:{distribution.version}.0:zip", scratch)
                shutil.unpack_archive(next(Path(scratch).glob("*.zip")), Path(scratch, name))
                Path(scratch, name).rename(home)
    return home


def maven_copy(artifact, folder):
    maven, environment = shutil.which("mvn"), dict(os.environ)
    if not maven:
        prefix = install_from_conda("maven", "3.9")
        maven, environment["JAVA_HOME"] = prefix / "bin/mvn", str(prefix / "lib/jvm")
    result = subprocess.run(
        [maven, "-q", "-B", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise InstallError(f"Maven could not fetch {artifact}: {(result.stdout + result.stderr)[:600]}")


def _unpack_test_build(kind, version, home):
    """The makers' build for testing plugins. Elastic's has security, and no other optional module."""
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        maven_copy(f"org.{kind}.distribution.integ-test-zip:{kind}:{version}:zip", scratch)
        with zipfile.ZipFile(Path(scratch, f"{home.name}.zip")) as archive:
            archive.extractall(scratch)
        unpacked = Path(scratch, home.name)
        for script in (unpacked / "bin").iterdir():
            script.chmod(0o755)
        unpacked.rename(home)


def _borrow_modules(distribution, lender):
    """OpenSearch 2's test build has none of these, so it gets those of an earlier patch release."""
    for name in (
        "analysis-common",
        "ingest-common",
        "lang-mustache",
        "lang-painless",
        "mapper-extras",
        "reindex",
    ):
        if not (module := distribution.home / "modules" / name).exists():
            shutil.copytree(lender.home / "modules" / name, module)
            descriptor = module / "plugin-descriptor.properties"
            descriptor.write_text(descriptor.read_text().replace(lender.version, distribution.version))


def _add_stand_ins(distribution):
    source = Path(__file__).with_name("StandIns.java").read_text()
    if distribution.version.startswith("8."):
        source = source.replace("RestHandlersServices services", _SERVICES_IN_VERSION_8)
    module = distribution.home / "modules/stand-ins"
    built_from = module / "StandIns.java"
    if built_from.exists() and built_from.read_text() == source:
        return
    with tempfile.TemporaryDirectory() as scratch:
        (draft := Path(scratch, built_from.name)).write_text(source)
        jar = compile_jar(distribution, [draft])
    module.mkdir(exist_ok=True)
    # Another test run may have a node that is reading the old one.
    with replacing(module / "stand-ins.jar") as draft:
        draft.write_bytes(jar)
    (module / "plugin-descriptor.properties").write_text(
        "name=stand-ins\ndescription=For tests\nversion=1\nclassname=standins.StandIns\n"
        f"java.version=17\nelasticsearch.version={distribution.version}\n"
    )
    built_from.write_text(source)
