"""The window on a snapshot of a scene. As a module that is run, it is the child process, which deletes the snapshot."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable

from . import _processes
from .__main__ import main
from ._errors import Error

SESSION_NAME = "snapshot.lozenge"


def show(save: Callable[[str], None]) -> "subprocess.Popen[bytes]":
    """Starts the window on the session that `save` writes, and waits until it is open."""
    folder = tempfile.mkdtemp(prefix="lozenge-")
    try:
        save(os.path.join(folder, SESSION_NAME))
        return _start(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _start(folder: str) -> "subprocess.Popen[bytes]":
    # Unlike a pipe, a file takes the window's messages after this process has ended.
    with tempfile.TemporaryFile() as messages:
        process = _processes.start(__name__, folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=messages)
        assert process.stdout
        try:
            is_open = bool(process.stdout.readline())
        except BaseException:
            process.kill()
            process.wait()
            raise
        if not is_open:
            status = process.wait()
            process.stdout.close()
            messages.seek(0)
            message = messages.read().decode(errors="replace").strip().removeprefix("error: ")
            raise Error(message or f"the window has ended with the status {status}")
    threading.Thread(target=process.communicate, name="lozenge window", daemon=True).start()
    return process


def _run_window(folder: str) -> int:
    sys.argv[1:] = ["--snapshot", os.path.join(folder, SESSION_NAME)]
    try:
        return main()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(_run_window(sys.argv[1]))
