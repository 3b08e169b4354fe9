"""The helper process that `_remote` starts. It answers requests on standard input until that is closed."""

import contextlib
import os
import pickle
import signal
import sys
import warnings
from collections import defaultdict

from . import _native
from ._errors import DataWarning
from ._remote import Reply, Request


def serve() -> None:
    """SIGINT cancels the request that is being answered."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a source prints must not get among the replies.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    viewers: defaultdict[int, _native.Viewer] = defaultdict(_native.Viewer)
    with contextlib.suppress(EOFError, BrokenPipeError), replies:
        while True:
            request: Request = pickle.load(sys.stdin.buffer)
            for number in request.released:
                viewers.pop(number, None)
            replies.write(pickle.dumps(_answer(viewers[request.viewer], request)))
            replies.flush()


def _answer(viewer: _native.Viewer, request: Request) -> Reply:
    value = None
    error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            os.chdir(request.folder)
            value = getattr(viewer, request.method)(*pickle.loads(request.arguments))
        except (Exception, KeyboardInterrupt) as exception:
            error = exception
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    return Reply(value, error, [str(warning.message) for warning in caught if warning.category is DataWarning])


if __name__ == "__main__":
    try:
        serve()
    finally:
        _native.shut_down()
