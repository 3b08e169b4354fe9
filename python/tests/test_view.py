"""Commands, pictures, sessions and the program."""

import pickle
import shutil
import subprocess
import sysconfig
from pathlib import Path

import ase.build
import ase.io
import numpy as np
import pytest
from MDAnalysisTests import datafiles
from numpy.testing import assert_array_equal
from PIL import Image

import lozenge

PROGRAM = Path(sysconfig.get_path("scripts")) / "lozenge"


def test_run_gives_the_last_value(kinase):
    view = lozenge.View(kinase)
    assert view.run("color red") is None
    assert view.run("count_atoms; count_atoms name CA; color blue") == 214
    assert view.run("get orthoscopic") is False
    assert "spectrum" in view.run("help spectrum")
    angle = kinase.atoms[[0, 4, 17]].angle.value()
    count, measurement = view.ask("count_atoms; angle index 0, index 4, index 17")
    assert count == {"value": 3341, "unit": "atoms", "text": "3341 atoms"}
    assert (measurement["value"], measurement["unit"]) == (pytest.approx(angle, abs=1e-3), "°")


def test_errors_are_exceptions():
    view = lozenge.View([[0, 0, 0]])
    calls = {
        "choose from cartoon": lambda: view.run("show stiks"),
        "missing.pdb": lambda: view.add("missing.pdb"),
        "protien": lambda: view.indices("protien"),
        "from 1 to 16384": lambda: view.image(-1, 10**12),
        "nothing is open": lambda: lozenge.View().image(),
    }
    for words, call in calls.items():
        with pytest.raises(lozenge.Error, match=words):
            call()
    assert view.run("count_atoms") == 1
    view.close()
    with pytest.raises(lozenge.Error, match="closed"):
        view.run("count_atoms")


def test_a_warning_is_told_once_at_the_callers_line():
    with pytest.warns(lozenge.DataWarning, match="coarse-grained beads") as caught:
        view = lozenge.View([[0, 0, 0], [4, 0, 0]], names=["BB", "SC1"])
    assert [warning.filename for warning in caught] == [__file__]
    view.run("color red")


def test_an_image_has_the_top_row_first_and_the_colours_of_a_column():
    view = lozenge.View([[0, 3, 0], [0, -3, 0]], radii=2)
    view["height"] = [1, 0]
    view.run("set look, plain; spectrum height, blue_white_red; bg_color black; camera 0 0 25, 0 0 0, 0 1 0")
    image = view.image(90, 120)
    assert (image.shape, image.dtype) == ((120, 90, 4), np.uint8)
    assert (image[30, 45, :3].argmax(), image[90, 45, :3].argmax()) == (0, 2)
    assert image[0, 0].tolist() == [0, 0, 0, 255]


def test_the_program_draws_the_same_picture():
    commands = "as cartoon; turn y, 40"
    view = lozenge.View([Path(datafiles.PSF), datafiles.DCD])
    view.image(200, 150)
    view.run(commands)
    arguments = [datafiles.PSF, datafiles.DCD, "--size", "200x150", "-c", commands, "-o", "program.png"]
    subprocess.run([PROGRAM, "render", *arguments], check=True)
    assert_array_equal(view.image(200, 150), Image.open("program.png"))


def test_the_program_has_its_exit_statuses():
    statuses = [subprocess.run([PROGRAM, *call]).returncode for call in (["--version"], ["info", "no.pdb"], ["--no"])]
    assert statuses == [0, 1, 2]


def test_paths_outlast_a_change_of_folder(monkeypatch):
    ase.io.write("run.xyz", [ase.build.molecule("H2O"), ase.build.molecule("CH4")])
    view = lozenge.View("run.xyz")
    monkeypatch.chdir("..")
    view.frame = 1
    assert view.run("count_atoms") == 5


@pytest.fixture
def scene(solution):
    """Structures from a universe, from ASE and from a file, with columns, at a later frame."""
    ase.io.write("benzene.xyz", ase.build.molecule("C6H6"))
    view = lozenge.View(solution, name="solution")
    view.add(ase.build.bulk("NaCl", "rocksalt", 5.64, cubic=True), name="salt")
    view.add("benzene.xyz")
    view["score"] = np.linspace(0, 1, view.run("count_atoms"))
    view["label_text", "benzene"] = list("abcdefghijkl")
    view.run("show sticks, water; spectrum score; frame 6; distance gap, solution and index 0, solution and index 9")
    return view


def assert_same_scene(first, second):
    assert (first.names, first.frame, first.frames) == (second.names, second.frame, second.frames)
    assert_array_equal(first.image(160, 120), second.image(160, 120))
    for name in ("score", "label_text", "name", "resi", "vx"):
        assert_array_equal(first[name], second[name])
    first.frame = second.frame = 9
    assert_array_equal(first.positions(), second.positions())
    assert first.run("get gap") == second.run("get gap")


@pytest.mark.parametrize("name", ["scene.lozenge", "scene.lozengez"])
def test_a_view_from_memory_is_saved_whole(scene, name, tmp_path):
    scene.image(160, 120)
    scene.save(name)
    moved = shutil.copytree(tmp_path, tmp_path / "moved")
    for data in tmp_path.glob("*.lzatoms"):
        data.unlink()
    assert_same_scene(scene, lozenge.View(moved / name))


def test_a_session_that_is_saved_elsewhere_takes_its_atoms_along(scene):
    scene.image(160, 120)
    for folder in ("first", "second"):
        Path(folder).mkdir()
    scene.save("first/scene.lozenge")
    lozenge.View("first/scene.lozenge").save("second/scene.lozenge")
    shutil.rmtree("first")
    assert_same_scene(scene, lozenge.View("second/scene.lozenge"))


def test_a_view_is_pickled_whole(scene):
    assert_same_scene(scene, pickle.loads(pickle.dumps(scene)))


def test_a_session_that_is_saved_before_any_picture_opens_to_the_same_picture(tmp_path):
    view = lozenge.View(datafiles.GRO)
    view.run("set look, plain")
    view.save(tmp_path / "run.lozenge")
    assert_array_equal(lozenge.View(tmp_path / "run.lozenge").image(), view.image())


def test_q_names_no_column_as_it_has_two_meanings():
    view = lozenge.View(np.zeros((1, 3)))
    with pytest.raises(lozenge.Error, match=r"occupancy.*charge"):
        view["q"] = [0.5]
