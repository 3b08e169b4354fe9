"""Systems and tools that the tests share. The module under test is the one that is installed."""

import os
import subprocess
import sys
import textwrap

import MDAnalysis
import pytest
from MDAnalysisTests import datafiles


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """Keeps each test, and the programs that it starts, out of the user's files."""
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "LOZENGE_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / variable))


@pytest.fixture
def kinase():
    """Adenylate kinase: 3,341 atoms with their bonds, and 98 frames."""
    return MDAnalysis.Universe(datafiles.PSF, datafiles.DCD)


@pytest.fixture
def solution():
    """A capped residue in a periodic box of rigid water: 1,398 atoms, and 10 frames."""
    return MDAnalysis.Universe(datafiles.PRM_NCBOX, datafiles.TRJ_NCBOX)


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new interpreter, which must end well and in silence, and gives what it prints."""

    def run(source, *arguments):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        command = [sys.executable, script, *arguments]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout

    return run


@pytest.fixture
def display(monkeypatch):
    """An X server of its own."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield os.environ["DISPLAY"]
        server.terminate()
