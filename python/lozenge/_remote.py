"""Viewers for a process that was forked from one which had used Lozenge, as `multiprocessing` does on Linux.

A fork leaves behind the threads of the engine and of the OpenGL driver. So such a process starts a helper, which is
`_server`, and its viewers are proxies for the helper's.
"""

import functools
import itertools
import os
import pickle
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, cast

from . import _native, _processes
from ._errors import warn


class Request(NamedTuple):
    """A call of a viewer's method. A viewer is made when its number is first used."""

    viewer: int
    method: str
    # They are pickled apart, so that a failure to unpickle them leaves the pipe in step.
    arguments: bytes
    # The caller's current folder.
    folder: str
    # The viewers that are no longer needed.
    released: list[int]


class Reply(NamedTuple):
    """What came of a request."""

    value: Any
    error: BaseException | None
    warnings: list[str]


class _Helper:
    """The helper of one process. It ends when that closes its pipe."""

    def __init__(self) -> None:
        self.released: list[int] = []
        self._process = _processes.start("lozenge._server", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # Only this thread uses the pipes, so Ctrl+C never cuts a message short.
        self._thread = ThreadPoolExecutor(1)

    def call(self, viewer: int, method: str, *arguments: Any) -> Any:
        exchange = self._thread.submit(self._exchange, viewer, method, pickle.dumps(arguments))
        try:
            reply = exchange.result()
        except BaseException:
            if not exchange.cancel() and not exchange.done():
                self._process.send_signal(signal.SIGINT)
            raise
        for warning in reply.warnings:
            warn(warning)
        if reply.error:
            raise reply.error
        return reply.value

    def _exchange(self, viewer: int, method: str, arguments: bytes) -> Reply:
        assert self._process.stdin
        assert self._process.stdout
        released = [self.released.pop() for _ in range(len(self.released))]
        try:
            pickle.dump(Request(viewer, method, arguments, os.getcwd(), released), self._process.stdin)
            self._process.stdin.flush()
            return cast(Reply, pickle.load(self._process.stdout))
        except (BrokenPipeError, EOFError) as cause:
            raise RuntimeError("the process that held this view has ended") from cause


class _Proxy:
    """Has the methods of `_native.Viewer`."""

    _numbers = itertools.count()

    def __init__(self, helper: _Helper) -> None:
        self._helper = helper
        self._number = next(self._numbers)
        self._process_id = os.getpid()

    def __getattr__(self, method: str) -> Any:
        if os.getpid() != self._process_id:
            raise RuntimeError("a view cannot be inherited through a second fork; pass it as an argument")
        return functools.partial(self._helper.call, self._number, method)

    def __del__(self) -> None:
        self._helper.released.append(self._number)


# The helper of each process, by its ID.
_helpers: dict[int, _Helper] = {}
_helpers_lock = threading.Lock()


def new_viewer() -> _native.Viewer:
    """A viewer with nothing open."""
    with _helpers_lock:
        if os.getpid() not in _helpers:
            _helpers[os.getpid()] = _Helper()
    return cast(_native.Viewer, _Proxy(_helpers[os.getpid()]))


def copy_of(inherited: _native.Viewer) -> _native.Viewer:
    """A viewer that shows what one of the parent process did at the fork."""
    viewer = new_viewer()
    viewer.set_state(inherited.state())
    return viewer
