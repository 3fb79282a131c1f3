"""An MCP server as a child process, spoken to directly, so that no client library's cost is measured."""

import itertools
import json
import subprocess
import time
from contextlib import suppress

import psutil


def cpu_seconds(process):
    """Of a process, its living children and those that it has waited for."""
    total = 0.0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess, OSError):
            clock = (~each.pid << 3) | 2  # Linux's id for a process's CPU clock, finer than /proc's ticks.
            total += time.clock_gettime(clock) + sum(each.cpu_times()[2:4])
    return total


class Server:
    def __init__(self, command, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._child = subprocess.Popen(command, env=env, cwd=env["HOME"], **pipes)
        self._process = psutil.Process(self._child.pid)
        self._ids = itertools.count(1)
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._write({"method": "notifications/initialized"})
        self.tools = self._ask("tools/list")["tools"]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(2)
        self._child.kill()
        self._child.wait()

    def _write(self, message):
        self._child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._child.stdin.flush()

    def _read(self):
        while "id" not in (message := json.loads(self._child.stdout.readline())):
            pass
        return message.get("result") or {"isError": True, "content": [{"text": str(message)}]}

    def _ask(self, method, **params):
        self._write({"id": next(self._ids), "method": method, "params": params})
        return self._read()

    def call(self, tool, *calls):
        """Send these sets of arguments at once. Gives the results as they come."""
        for arguments in calls:
            params = {"name": tool, "arguments": arguments}
            self._write({"id": next(self._ids), "method": "tools/call", "params": params})
        return [self._read() for _ in calls]

    def cpu(self):
        return cpu_seconds(self._process)

    def megabytes(self):
        """Resident memory with workers. Pages that they share count once for each."""
        return sum(each.memory_info().rss for each in (self._process, *self._process.children(True))) / 1e6
