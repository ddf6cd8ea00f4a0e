"""An unpacked Elasticsearch or OpenSearch server, the JDK that it runs on, and downloads of both."""

import asyncio
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from spellout.engine.connection import SUPPORTED_VERSIONS
from spellout.errors import InputError, InstallError
from spellout.local.home import cache_folder, readable_by_engine
from spellout.progress import SILENT, Progress

_SERVER_JAR = re.compile(r"(elasticsearch|opensearch)-((\d+)\.(\d+)\.\d+)(-[\w.-]+)?\.jar")
_VARIABLE_PREFIX = {"elasticsearch": "ES", "opensearch": "OPENSEARCH"}
# Where a JDK lies beside a server: as its makers ship it for Linux and macOS, and in a conda prefix.
_BUNDLED_JDKS = ("jdk", "jdk.app/Contents/Home", "../../lib/jvm")
# OpenSearch 2 cannot start on the newest JDK, which is what the solver would pick.
JDK = "openjdk=21"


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


def install_from_conda(package: str, version: str, progress: Progress = SILENT) -> Path:
    """Returns the folder that holds the package and a JDK. Its files are shared: never change them."""
    prefix = cache_folder() / f"{package}-{version}"
    complete = prefix / ".complete"
    with readable_by_engine():
        prefix.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not complete.exists():
                with progress.step(f"Downloading {package} {version}"):
                    asyncio.run(_download(f"{package}={version}", prefix))
                complete.touch()
    return prefix


async def _download(spec: str, prefix: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"], [spec, JDK], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=False)
    except Exception as error:  # rattler's errors share no other base class.
        cause = " ".join(str(error).split())
        raise InstallError(
            f"Could not install {spec} from conda-forge ({cause}); "
            f"check the network and the free space in {prefix.parent}, then try again."
        ) from error
