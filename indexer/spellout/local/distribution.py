"""An unpacked Elasticsearch or OpenSearch server, and the JDK that it runs on."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from spellout.engine.connection import SUPPORTED_VERSIONS
from spellout.errors import InputError, InstallError

_SERVER_JAR = re.compile(r"(elasticsearch|opensearch)-((\d+)\.(\d+)\.\d+)(-[\w.-]+)?\.jar")
_VARIABLE_PREFIX = {"elasticsearch": "ES", "opensearch": "OPENSEARCH"}
# Where a JDK lies beside a server: as its makers ship it for Linux and macOS, and in a conda prefix.
_BUNDLED_JDKS = ("jdk", "jdk.app/Contents/Home", "../../lib/jvm")


@dataclass(frozen=True)
class Distribution:
    kind: str
    version: str
    home: Path
    jdk: Path

    @classmethod
    def at(cls, home: Path, jdk: Path | None = None) -> "Distribution":
        home = home.resolve()
        jars = [match for jar in home.glob("lib/*.jar") if (match := _SERVER_JAR.fullmatch(jar.name))]
        if len(jars) != 1:
            raise InputError(
                f"{home} is not the home of one Elasticsearch or OpenSearch server; "
                "name the folder that holds the server's bin, lib and modules."
            )
        kind, version, major, minor, _ = jars[0].groups()
        floor, _ = SUPPORTED_VERSIONS[kind]
        if (int(major), int(minor)) < floor:
            oldest = ".".join(map(str, floor))
            raise InputError(f"{home} holds {kind} {version}, which is too old; use {oldest} or later.")
        return cls(kind, version, home, jdk or _find_jdk(kind, home))

    def variable(self, name: str) -> str:
        """The name of one of the server's environment variables, such as ES_JAVA_HOME."""
        return f"{_VARIABLE_PREFIX[self.kind]}_{name}"


def _find_jdk(kind: str, home: Path) -> Path:
    variable = f"{_VARIABLE_PREFIX[kind]}_JAVA_HOME"
    on_path = shutil.which("javac")
    for folder in (
        os.environ.get(variable),
        *(home / bundled for bundled in _BUNDLED_JDKS),
        os.environ.get("JAVA_HOME"),
        on_path and Path(on_path).resolve().parents[1],
    ):
        if folder and Path(folder, "bin/javac").is_file():
            return Path(folder).resolve()
    raise InstallError(f"{home} comes with no Java compiler; set {variable} to a JDK, version 21 or later.")
