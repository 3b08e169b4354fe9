"""Starts modules of this package as child processes."""

import os
import subprocess
import sys
from typing import Any


def start(module: str, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """The child finds the packages that this process does, and is spared its Ctrl+C and a kernel's interrupts."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, creationflags=flags, **streams)
