"""The plugin zip, compiled against one server's own jars."""

import io
import re
import stat
import subprocess
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from spellout.atomic import replacing
from spellout.errors import InstallError
from spellout.local.distribution import Distribution
from spellout.resources import bundled

JAVA_RELEASE = "17"
_IMPORT = re.compile(r"^(import (?:static )?)org\.elasticsearch([a-z0-9_.]*)\.([A-Z]\w*)", re.MULTILINE)


def plugin_file_name(server: Distribution) -> str:
    return f"spellout-{version('spellout')}-{server.kind}-{server.version}.zip"


def build_plugin(server: Distribution, output: Path) -> None:
    """Writes a zip that the server's plugin tool installs. The same inputs give the same bytes."""
    own = bundled("plugin") / server.kind
    members = {path.name: path.read_bytes() for path in own.iterdir() if path.is_file()}
    members["spellout.jar"] = compile_jar(server, plugin_sources(server))
    members["plugin-descriptor.properties"] = _descriptor(server)
    with replacing(output) as draft:
        draft.write_bytes(_zipped(members))


def plugin_sources(server: Distribution) -> list[Path]:
    return [path for folder in ("src", server.kind) for path in (bundled("plugin") / folder).rglob("*.java")]


def compile_jar(server: Distribution, sources: list[Path]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        classes = Path(scratch, "classes")
        if server.kind == "opensearch":
            sources = _for_opensearch(server, sources, Path(scratch))
        _compile(server, sources, classes)
        compiled = classes.rglob("*.class")
        return _zipped({path.relative_to(classes).as_posix(): path.read_bytes() for path in compiled})


def _for_opensearch(server: Distribution, sources: Iterable[Path], folder: Path) -> list[Path]:
    """Copies in which each class of Elasticsearch is imported from the package where this server has it.

    OpenSearch has kept the classes' names, but moves them to other packages from release to release.
    """
    packages: defaultdict[str, list[list[str]]] = defaultdict(list)
    for jar in sorted(server.home.glob("lib/opensearch*.jar")):
        with zipfile.ZipFile(jar) as archive:
            for *package, file in (name.split("/") for name in archive.namelist()):
                packages[file].append(package)

    def moved(found: re.Match[str]) -> str:
        keyword, steps, name = found[1], found[2].split(".")[1:], found[3]
        candidates = packages[f"{name}.class"] or [["org", "opensearch", *steps]]
        return keyword + ".".join([*min(candidates, key=lambda each: len({*each} ^ {*steps})), name])

    for source in sources:
        (folder / source.name).write_text(_IMPORT.sub(moved, source.read_text("utf-8")), "utf-8")
    return [*folder.glob("*.java")]


def _compile(server: Distribution, sources: list[Path], classes: Path) -> None:
    options = [
        "--release",
        JAVA_RELEASE,
        "-proc:none",
        "-nowarn",
        "-encoding",
        "UTF-8",
        "-classpath",
        "lib/*",
    ]
    result = subprocess.run(
        [server.jdk / "bin/javac", "-J-XX:TieredStopAtLevel=1", *options, "-d", classes, *sorted(sources)],
        cwd=server.home,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode == 0:
        return
    if "class file has wrong version" in result.stderr or f"release version {JAVA_RELEASE}" in result.stderr:
        raise InstallError(
            f"The JDK in {server.jdk} is too old for {server.kind} {server.version} and its plugin; "
            f"set {server.variable('JAVA_HOME')} to a newer one."
        )
    lines = result.stderr.strip().splitlines() or [f"javac ended with status {result.returncode}"]
    cause = next((line for line in lines if "error:" in line), lines[0])
    raise InstallError(
        f"The plugin does not compile against {server.kind} {server.version} ({cause}); "
        "upgrade spellout, or use `spellout setup --no-plugin`."
    )


def _descriptor(server: Distribution) -> bytes:
    properties = {
        "name": "spellout",
        "description": "Ingest processor that indexes what acronyms mean",
        "version": version("spellout"),
        "classname": "spellout.SpelloutPlugin",
        "java.version": JAVA_RELEASE,
        f"{server.kind}.version": server.version,
    }
    return "".join(f"{key}={value}\n" for key, value in properties.items()).encode()


def _zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(members.items()):
            member = zipfile.ZipInfo(name)
            # Unzipped by one account, the files are read by another.
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
