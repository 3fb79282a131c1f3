"""What tests share: loopback servers, the real CLI and the real MCP server."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest


def needs(*, program=None, module=None, path=None):
    """Skip unless it is installed, and return a program's path. With CI set, a skip is a failure."""
    found = shutil.which(program) if program else None
    if program and not found:
        pytest.skip(f"needs the program {program}")
    if module and not importlib.util.find_spec(module):
        pytest.skip(f"needs the module {module}")
    if path and not os.path.exists(path):
        pytest.skip(f"needs {path}")
    return found or (Path(path) if path else None)
