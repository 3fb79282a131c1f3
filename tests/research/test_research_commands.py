import json
import shlex
import subprocess
import time

import click
import pytest

from tests.support.faces import COMMAND, cli, cli_json
from webpith.cli.inputs import rows_option

FIRST = "agent_run_0001"


def watch(*args):
    done = cli("research", "watch", "--poll-interval", 0.1, *args)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("id_arrived", [True, False])
def test_a_kill_in_mid_run_loses_no_run(exa, id_arrived):
    exa.agent.hold = True
    if not id_arrived:
        exa.agent._live = lambda run_id: (exa.hang() for _ in "x")
    with subprocess.Popen([*COMMAND, "research", "start", "ferries"], stderr=subprocess.PIPE) as process:
        if id_arrived:
            assert FIRST.encode() in process.stderr.readline()
        while not exa.agent.runs:
            time.sleep(0.01)
        process.kill()
    exa.agent.finish(FIRST)
    last = watch()[-1]
    assert (last["id"], last["query"], last["done"]) == (FIRST, "ferries", True)
    assert last["notice"].endswith(f"webpith research get {FIRST}")
    assert len(exa.sent("/agent/runs")) == 1


def test_a_background_run_gives_one_notice_without_words_from_outside(exa):
    assert watch() == [] and not exa.seen
    assert cli_json("research", "start", "ferries", "--background")["id"] == FIRST
    *progress, last = watch("--toolset", "pi-exa")
    assert list(last) == ["id", "status", "query", "message", "done", "notice"]
    assert "search_trace: Searching for ferries" in [line["message"] for line in progress]
    assert not any(line["notice"] or line["done"] for line in progress)
    assert f'web_agent_get_exa(runId="{FIRST}")' in last["notice"] and "ferries" not in last["notice"]
    assert watch() == []


def test_a_result_over_the_budget_gives_the_command_that_reads_on(exa):
    exa.agent.ending = {"text": "A finding. " * 100 + "THE END", "stop_reason": "budget_reached"}
    first = cli("research", "start", "q", "--tokens", 300).stdout
    assert len(first.encode()) <= 1201 and "PARTIAL result: the cost cap was reached" in first
    second = cli(*shlex.split(first.rpartition("continue: webpith ")[2])).stdout
    assert "THE END" in second and "https://source.example/report" in second and "PARTIAL" in second


def test_a_failed_run_fails_the_command_and_can_be_listed_and_deleted(exa):
    exa.agent.ending = {"status": "failed"}
    done = cli("research", "start", "q", "--rows", '[{"a": 1}]')
    assert done.returncode == 1 and "The run took too long" in done.stdout
    assert exa.sent("/agent/runs")[0]["input"] == {"data": [{"a": 1}]}
    assert f"{FIRST} · failed" in cli("research", "list").stdout
    assert cli_json("research", "events", FIRST)["events"][-1]["name"] == "agent_run.failed"
    assert cli_json("research", "cancel", FIRST)["status"] == "failed"
    assert cli_json("research", "delete", FIRST) == {"id": FIRST, "deleted": True}


def rows_of(tmp_path, data):
    (path := tmp_path / "rows").write_bytes(data)
    command = click.command()(rows_option("--rows", "Rows")(lambda rows: rows))
    return command.main(["--rows", str(path)], standalone_mode=False)


@pytest.mark.parametrize(
    "data",
    [
        '[{"name": "Å, b", "n": "1"}, {"name": "c"}]'.encode(),
        '\ufeff{"name": "Å, b", "n": "1"}\r\n\r\n{"name": "c"}\r\n'.encode(),
        'name,n\n"Å, b",1\nc,\n'.encode(),
        "\ufeffname ; n;\r\nÅ, b; 1;\r\nc;;\r\n;;\r\n".encode(),
        "sep=;\r\nname;n\r\nÅ, b;1\r\nc;\r\n".encode(),
        "name\tn\r\nÅ, b\t1\r\nc\r\n".encode("utf-16"),
    ],
)
def test_rows_as_people_save_them(tmp_path, data):
    assert rows_of(tmp_path, data) == [{"name": "Å, b", "n": "1"}, {"name": "c"}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no rows"),
        (b"a,b\n1,2,3\n", "row 2"),
        (b"a,a\n1,2", "same name"),
        (b"a\n\xe5", "UTF-8"),
        (b"[{", "JSON"),
    ],
)
def test_rows_that_cannot_be_read_name_the_cause(tmp_path, data, cause):
    with pytest.raises(click.BadParameter, match=cause):
        rows_of(tmp_path, data)
