"""Real Pi, offline, with this package installed and a scripted model on loopback."""

import json
import os
import shlex
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support import needs
from tests.support.processes import wait_until
from tests.support.server import Reply

ROOT = Path(__file__).parents[2]
PREFIX = "mcp__webpith__"


class Model:
    """Takes one step of `script` a request: a tool's name and arguments. Out of steps, it says "Finished"."""

    def __init__(self, server):
        self.url, self.script, self.requests = f"{server.url}/v1", [], []
        server["/v1/chat/completions"] = self._complete

    def _complete(self, seen):
        self.requests.append(seen.json)
        delta, reason = {"content": f"Finished {len(self.requests)}."}, "stop"
        if self.script:
            name, arguments = self.script.pop(0)
            function = {"name": PREFIX + name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": f"call{len(self.requests)}", "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        choices = [{"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": reason}]
        events = [*(json.dumps({"choices": [choice]}) for choice in choices), "[DONE]"]
        return Reply("".join(f"data: {event}\n\n" for event in events), type="text/event-stream")

    def said(self, role):
        """The texts of the last request's messages from `role`."""
        messages = self.requests[-1]["messages"] if self.requests else []
        contents = [message["content"] for message in messages if message["role"] == role]
        return [c if isinstance(c, str) else "".join(part.get("text", "") for part in c) for c in contents]

    @property
    def tools(self):
        names = [tool["function"]["name"] for tool in self.requests[-1]["tools"]]
        return [name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)]


class Pi:
    def __init__(self, user, model, env):
        self.user, self.model, self.program = user, model, needs(program="pi")
        self.bin, self.agent = user / "bin", user / ".pi" / "agent"
        self.bin.mkdir()
        self.agent.mkdir(parents=True)
        (self.bin / "node").symlink_to(needs(program="node"))
        self.add_program("webpith", f'exec {shlex.quote(sys.executable)} -m webpith "$@"')
        mock = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "none", "models": [{"id": "m"}]}
        (self.agent / "models.json").write_text(json.dumps({"providers": {"mock": mock}}))
        (self.agent / "settings.json").write_text('{"defaultProvider": "mock", "defaultModel": "m"}')
        kept = {name: os.environ[name] for name in ("HOME", "WEBPITH_HOME", "PYTHONPATH")}
        offline = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        self.env = kept | offline | {"PATH": str(self.bin), "LANG": "C.UTF-8"} | env
        self.run("install", ROOT)

    def add_program(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def run(self, *args):
        options = {"env": self.env, "cwd": self.user, "stdin": subprocess.DEVNULL, "timeout": 90}
        return subprocess.run([self.program, *args], **options, capture_output=True, text=True, check=True)

    def prompt(self, text="Go"):
        return self.run("--mode", "json", "--no-session", text)

    @contextmanager
    def rpc(self):
        pipe, command = subprocess.PIPE, [self.program, "--mode", "rpc", "--no-session"]
        with subprocess.Popen(command, env=self.env, cwd=self.user, stdin=pipe, stdout=pipe, text=True) as pi:
            try:
                yield Rpc(pi)
                pi.stdin.close()
                pi.wait(30)
            finally:
                pi.terminate()

    @contextmanager
    def terminal(self):
        terminal = Terminal(self)
        try:
            terminal.tmux("new-session", "-d", "-x", "100", "-y", "60", self.program, "--no-session")
            terminal.wait_for("webpith")
            yield terminal
        finally:
            terminal.tmux("kill-server")


class Rpc:
    def __init__(self, process):
        self.process, self.events = process, []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line))

    def send(self, message):
        print(json.dumps({"type": "prompt", "message": message}), file=self.process.stdin, flush=True)

    def shown(self, method, field):
        return [event.get(field) for event in list(self.events) if event.get("method") == method]

    def command(self, text):
        """The notice that a slash command gives."""
        before = len(self.shown("notify", "message"))
        self.send(text)
        return wait_until(lambda: self.shown("notify", "message")[before:], 60)[0]


class Terminal:
    def __init__(self, pi):
        self._pi = pi
        (config := pi.user / "tmux.conf").write_text("set -g extended-keys on\n")
        self._command = [needs(program="tmux"), "-u", "-f", config, "-S", pi.user / "tmux"]

    def tmux(self, *args):
        options = {"env": self._pi.env, "cwd": self._pi.user, "encoding": "utf-8"}
        return subprocess.run([*self._command, *args], **options, capture_output=True).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, text):
        self.press("-l", text)
        self.wait_for(text.strip())
        self.press("Enter")

    def screen(self):
        return self.tmux("capture-pane", "-p", "-S", "-")

    def wait_for(self, text, there=True):
        try:
            wait_until(lambda: (text in self.screen()) == there, 60)
        except AssertionError:
            raise AssertionError(
                f"{text!r} {'is not' if there else 'is still'} in:\n{self.screen()}"
            ) from None
        return self.screen()
