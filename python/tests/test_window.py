"""`View.show`, under Xvfb."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import wait_for

import lozenge


@pytest.fixture
def snapshots(tmp_path, monkeypatch):
    """The folder of temporary files."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout


def test_the_window_opens_on_the_same_scene(display, snapshots, solution):
    view = lozenge.View(solution, name="solution")
    view["score"] = np.arange(1398.0)
    view.run("show sticks; spectrum score; frame 4; turn y, 30")
    expected = view.image(160, 120)
    window = view.show()
    try:
        view.run("color red")
        window_id = wait_for(lambda: xdotool("search", "--name", "solution - Lozenge")).strip()
        xdotool("windowfocus", "--sync", window_id, "mousemove", "--window", window_id, "600", "300")
        xdotool("key", "ctrl+k")
        xdotool("type", "--delay", "5", "save kept.lozenge; quit")
        xdotool("key", "Return")
        assert window.wait(60) == 0
    finally:
        window.kill()
    assert not any(snapshots.iterdir())
    kept = lozenge.View(Path("kept.lozenge"))
    assert (kept.frame, kept.frames) == (4, 10)
    assert_array_equal(kept.image(160, 120), expected)


def test_a_lack_of_a_display_is_an_error(snapshots, monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(lozenge.Error, match="cannot open a window"):
        lozenge.View([[0, 0, 0]]).show()
    assert not any(snapshots.iterdir())
