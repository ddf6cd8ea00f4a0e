"""The files in deploy/, before the programs that would read them. Nothing is deployed here."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from spellout.atomic import replacing
from spellout.cli.main import command_tree
from spellout.keeper.state import State
from spellout.local.home import cache_folder
from spellout.service.live_model import LiveModel
from spellout.service.metrics import Metrics

DEPLOY = Path(__file__).parents[2] / "deploy"
UNIT = (DEPLOY / "spellout.service").read_text()
OBJECTS = {each["kind"]: each for each in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())}
RULES = {
    rule["alert"]: rule for rule in yaml.safe_load((DEPLOY / "alerts.yaml").read_text())["groups"][0]["rules"]
}


def test_the_manifest_fits_the_schema_of_kubernetes():
    for each in OBJECTS.values():
        kubernetes_validate.validate(each, "1.33", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(OBJECTS["Service"] | {"spec": {"port": 1}}, "1.33", strict=True)


def test_both_give_run_options_that_it_has():
    (container,) = OBJECTS["Deployment"]["spec"]["template"]["spec"]["containers"]
    _, *started = shlex.split(re.search(r"ExecStart=(.*)", UNIT)[1])
    for name, *arguments in (container["args"], started):
        assert command_tree().commands[name].make_context(name, arguments).params["learn_every"] == "24h"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_has_no_complaint_about_the_unit(tmp_path):
    unit = tmp_path / "spellout.service"
    unit.write_text(UNIT.replace("/opt/spellout/bin/spellout", sys.executable))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr


def test_the_alerts_use_metrics_that_there_are(wiki_model, tmp_path):
    folder = shutil.copytree(wiki_model, tmp_path / "model")
    State("wiki", table_confirmed=1).save(folder)
    exposed = Metrics(LiveModel(folder, True, target="wiki")).exposition().decode()
    names = {family.name for family in text_string_to_metric_families(exposed)}
    assert {name for rule in RULES.values() for name in re.findall(r"spellout_\w+", rule["expr"])} <= names


@pytest.fixture
def promtool(tmp_path):
    """Debian's, unpacked into the cache: installing its package would start a server."""
    cached = cache_folder() / "promtool"
    if found := shutil.which("promtool") or shutil.which(cached):
        return found
    if not (shutil.which("apt-get") or os.environ.get("CI")):
        pytest.skip("promtool is not installed")
    (tmp_path / "partial").mkdir()
    apt = ["apt-get", "-qq", f"-oDir::State::Lists={tmp_path}", f"-oDir::Cache={tmp_path}"]
    subprocess.run([*apt, "update"], check=True)
    # It has had a package of its own since Debian 13.
    if subprocess.run([*apt, "download", "promtool"], cwd=tmp_path).returncode:
        subprocess.run([*apt, "download", "prometheus"], cwd=tmp_path, check=True)
    subprocess.run(["dpkg-deb", "--extract", *tmp_path.glob("*.deb"), tmp_path / "unpacked"], check=True)
    cached.parent.mkdir(parents=True, exist_ok=True)
    with replacing(cached) as draft:
        shutil.copy(tmp_path / "unpacked/usr/bin/promtool", draft)
    return cached


def test_each_alert_fires_in_trouble_and_not_in_health(promtool, tmp_path):
    def case(alert, series, values, labels=None):
        rule = RULES[alert]
        fired = {"exp_labels": rule["labels"] | (labels or {}), "exp_annotations": rule["annotations"]}
        return {
            "interval": "1m",
            "input_series": [{"series": series, "values": values}],
            "alert_rule_test": [
                {"eval_time": "70m", "alertname": alert, "exp_alerts": [fired] * (labels is not None)}
            ],
        }

    refused = 'spellout_last_refresh{outcome="refused"}'
    troubles = {
        "SpelloutDown": ('up{job="spellout"}', "1+0x80", "0+0x80", {}),
        "SpelloutKeeperStuck": ("spellout_keeper_age_seconds", "15+0x80", "0+60x80", {}),
        "SpelloutDocumentsPending": ("spellout_pending_documents", "9000-100x80", "7+0x80", {}),
        "SpelloutRefreshFailed": (refused, "0+0x80", "1+0x80", {"outcome": "refused"}),
        "SpelloutReloadFailed": ("spellout_reload_failed", "0+0x80", "1+0x80", {}),
        "SpelloutSearchTableOld": ("spellout_search_table_age_seconds", "15+0x80", "0+60x80", {}),
    }
    cases = []
    for alert in RULES:
        series, well, unwell, labels = troubles[alert]
        cases += [case(alert, series, well), case(alert, series, unwell, labels)]
    rules, tests = DEPLOY / "alerts.yaml", tmp_path / "tests.yaml"
    tests.write_text(yaml.safe_dump({"rule_files": [str(rules)], "tests": cases}))

    subprocess.run([promtool, "check", "rules", rules], check=True)
    subprocess.run([promtool, "test", "rules", tests], check=True)
