"""What tests share: loopback servers, the real CLI and the real MCP server."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest


def _is_installed(module):
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # The package above it is missing.
        return False


def needs(*, program=None, module=None, path=None):
    """Skip unless it is installed, and return a program's path. With CI set, a skip is a failure."""
    found = shutil.which(program) if program else None
    if program and not found:
        pytest.skip(f"needs the program {program}")
    if module and not _is_installed(module):
        pytest.skip(f"needs the module {module}")
    if path and not os.path.exists(path):
        pytest.skip(f"needs {path}")
    return found or (Path(path) if path else None)
