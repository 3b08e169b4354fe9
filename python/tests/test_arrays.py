"""Positions and columns from arrays, and the errors for bad ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import LazyFrames, bonded, saved_cell

import lozenge

LINE = np.array([[0, 0, 0], [1.2, 0, 0], [9, 0, 0]])


def line_with(value):
    positions = LINE.copy()
    positions[1, 2] = value
    return positions


def test_arrays_say_what_the_atoms_are():
    view = lozenge.View(
        LINE,
        name="gas",
        elements=["C", "O", "Ar"],
        names=np.array([b"C1", b"O1", b"AR"]),
        residue_names=["CMO", "CMO", "AR"],
        residue_numbers=[7, 7, 8],
        chains="Q",
        radii=[1, 2, 3],
        cell=[10, 10, 10],
        periodic=[True, False, False],
    )
    assert view.names == ["gas"]
    assert_array_equal(view.indices("chain Q and resi 7 and name O1 and elem O"), [1])
    assert_array_equal(view["vdw"], [1, 2, 3])
    assert bonded(view, 0) == {1}
    assert view.run("distance index 0, index 2") == pytest.approx(1)


def test_bonds_that_are_given_are_all():
    assert bonded(lozenge.View(LINE, elements=6, bonds=[[0, 2]]), 0) == {2}
    assert bonded(lozenge.View(LINE, elements=6, bonds=[]), 0) == set()


@pytest.mark.parametrize(
    "positions",
    [
        LINE.tolist(),
        np.asfortranarray(LINE),
        LINE.astype(">f4"),
        np.repeat(LINE, 2, axis=0)[::2],
        np.frombuffer(b"\0" + LINE.astype(np.float32).tobytes(), np.float32, offset=1).reshape(3, 3),
    ],
)
def test_any_layout_of_positions_is_taken(positions):
    assert_allclose(lozenge.View(positions).positions(), LINE, rtol=1e-6)


def test_later_changes_to_an_array_do_not_reach_the_view():
    positions = LINE.astype(np.float32)
    values = np.ones(3, np.float32)
    view = lozenge.View(positions)
    view["value"] = values
    for array in (positions, values, view.positions(), view["value"]):
        array[:] = 0
    view.save("scene.lozenge")
    for same in (view, lozenge.View("scene.lozenge")):
        assert_allclose(same.positions(), LINE, rtol=1e-6)
        assert_array_equal(same["value"], 1)


def test_only_the_frames_that_are_needed_are_read():
    frames = LazyFrames(10**6)
    view = lozenge.View(frames)
    view.frame = 765_432
    assert view.frames == 10**6
    assert view.positions()[1, 0] == 765_433
    assert set(frames.asked) == {0, 765_432}


def test_each_frame_may_have_its_own_cell():
    cells = [np.diag([10, 11, 12]), [[20, 0, 0], [5, 20, 0], [0, 0, 20]]]
    view = lozenge.View([LINE, LINE], elements="Ar", cell=cells)
    for view.frame, cell in enumerate(cells):
        assert_allclose(saved_cell(view), cell)


def test_columns_keep_their_kinds_and_can_be_selected_by():
    view = lozenge.View([LINE, LINE + 1])
    view["strain"] = [0.5, 1.5, 2.5]
    view["cluster"] = np.array([3, 3, 2**31 - 1])
    view["phase"] = ["solid", "liquid", "solid"]
    view["is_core"] = [True, False, False]
    view.frame = 1
    assert [view[name].dtype.kind for name in ("strain", "cluster", "phase")] == ["f", "i", "U"]
    assert_array_equal(view["cluster"], [3, 3, 2**31 - 1])
    assert_array_equal(view.indices("strain > 1 and phase solid or is_core 1"), [0, 2])
    assert_array_equal(view["strain", "index 1-2"], [1.5, 2.5])
    assert "strain" in view
    assert "stress" not in view


def test_a_column_of_a_selection_leaves_other_atoms_alone():
    view = lozenge.View(LINE)
    view["score", "index 2"] = [5]
    view["score", "index 0"] = [0.5]
    assert_array_equal(view["score"], [0.5, np.nan, 5])


def test_a_column_spans_all_structures():
    view = lozenge.View(LINE, LINE[:2] + 20)
    view["score"] = np.arange(5.0)
    first, second = view.names
    assert_array_equal(view["score", second], [3, 4])
    assert_array_equal(view.indices(f"{first} and score > 0"), [1, 2])
    with pytest.raises(lozenge.Error, match="several structures"):
        view.indices()


@pytest.mark.parametrize(
    ("positions", "description", "error", "words"),
    [
        (np.zeros((4, 2)), {}, lozenge.Error, r"positions must have the shape \(atoms, 3\).* has \(4, 2\)"),
        (np.zeros(3), {}, lozenge.Error, r"but has \(3,\)"),
        (np.zeros((0, 3)), {}, lozenge.Error, "positions is empty"),
        ([[0, 0, 0], [1, 1]], {}, lozenge.Error, "positions is no rectangular array"),
        ([], {}, lozenge.Error, "is empty"),
        (LINE.astype(complex), {}, TypeError, "real numbers, but its dtype is complex128"),
        (LINE.astype(str), {}, TypeError, "positions must hold real numbers"),
        ({"x": 1}, {}, TypeError, "cannot show 'dict'"),
        (None, {}, TypeError, "cannot show 'NoneType'"),
        (line_with(np.nan), {}, lozenge.Error, r"positions must be finite, but row 1 is \[1.2, 0, NaN\]"),
        (line_with(-np.inf), {}, lozenge.Error, "positions must be finite"),
        (line_with(1e300), {}, lozenge.Error, "too large for float32"),
        (line_with(1e20), {}, lozenge.Error, "not within 1e9 Å"),
        (np.ma.masked_equal(LINE, 9), {}, lozenge.Error, "masked"),
        (LINE, {"elements": ["C", "O"]}, lozenge.Error, r"elements must have the shape \(3,\), but has \(2,\)"),
        (LINE, {"elements": "Qq"}, lozenge.Error, '"Qq" is no element'),
        (LINE, {"elements": 200}, lozenge.Error, "200 is no atomic number"),
        (LINE, {"elements": 6.5}, lozenge.Error, "symbols or atomic numbers"),
        (LINE, {"element": "C"}, TypeError, "'element' is no argument; choose from elements"),
        (LINE, {"names": ["A", None, "C"]}, lozenge.Error, "but has None"),
        (LINE, {"residue_numbers": 1.5}, lozenge.Error, "must hold whole numbers"),
        (LINE, {"radii": [1, np.nan, 1]}, lozenge.Error, "radius .* NaN"),
        (LINE, {"types": -1}, lozenge.Error, "type must be from 0"),
        (LINE, {"bonds": [[0, 3]]}, lozenge.Error, "joins atoms 0 and 3"),
        (LINE, {"bonds": [[1, 1]]}, lozenge.Error, "joins atoms 1 and 1"),
        (LINE, {"bonds": [[0, -1]]}, lozenge.Error, "bonds has the value -1"),
        (LINE, {"bonds": [0, 1]}, lozenge.Error, r"shape \(bonds, 2\)"),
        (LINE, {"bonds": [[0.0, 1.0]]}, TypeError, "bonds must hold whole numbers"),
        (LINE, {"bonds": [[0, 1]], "bond_orders": [7]}, lozenge.Error, "has the order 7"),
        (LINE, {"cell": [1, 2]}, lozenge.Error, "cell must have the shape"),
        (LINE, {"cell": [9, 9, np.inf]}, lozenge.Error, "cell must be finite"),
        (LINE, {"cell": [9, 9, 0]}, lozenge.Error, "enclose a volume"),
        (LINE, {"times": [0, 1]}, lozenge.Error, r"times must have the shape \(1,\)"),
        (LINE, {"name": "../up"}, lozenge.Error, "name"),
        ("a.pdb", {"elements": "C"}, TypeError, "only with one array"),
    ],
)
def test_bad_atoms_are_refused_with_the_cause(positions, description, error, words):
    with pytest.raises(error, match=words):
        lozenge.View(positions, **description)


@pytest.mark.parametrize(
    ("key", "values", "error", "words"),
    [
        ("score", [1, 2], lozenge.Error, "2 values, but .* 3 atoms"),
        ("score", LINE, lozenge.Error, r"shape \(atoms,\), but has \(3, 3\)"),
        ("score", [1, np.nan, 3], lozenge.Error, "finite, but its value 1 is NaN"),
        ("score", [1, 2, 2**40], lozenge.Error, "has the value 1099511627776"),
        ("score", [1j, 2, 3], TypeError, "complex128"),
        ("score", [None, 2, 3], TypeError, "but has None"),
        ("two words", [1, 2, 3], lozenge.Error, "no name for a column"),
        ("protein", [1, 2, 3], lozenge.Error, "already has a meaning"),
        (0, [1, 2, 3], TypeError, "column's name"),
    ],
)
def test_a_bad_column_is_refused_with_the_cause(key, values, error, words):
    view = lozenge.View(LINE)
    with pytest.raises(error, match=words):
        view[key] = values
    with pytest.raises(KeyError):
        view["score"]


def test_a_bad_frame_is_refused_and_the_last_one_stays():
    view = lozenge.View([LINE, LINE + 1, line_with(np.nan)])
    view.frame = 1
    with pytest.raises(lozenge.Error, match=r"must be finite.*frame 2"):
        view.frame = 2
    for frame in (3, -4, 10**30):
        with pytest.raises(lozenge.Error, match="the last is 2"):
            view.frame = frame
    assert view.frame == 1


def test_the_exception_of_a_source_is_the_cause_of_the_error():
    view = lozenge.View(LazyFrames(3, on_read=lambda frame: 1 / 0))
    with pytest.raises(lozenge.Error, match="frame 1 cannot be read") as caught:
        view.frame = 1
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
