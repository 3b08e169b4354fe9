"""Threads, processes, Ctrl+C and the interpreter's exit."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from MDAnalysisTests import datafiles
from numpy.testing import assert_array_equal
from support import LazyFrames, wait_for

import lozenge


def test_threads_share_a_view(kinase):
    view = lozenge.View(kinase)
    expected = view.image(80, 60)

    def use(number):
        view[f"column_{number}"] = np.full(3341, number)
        return view.image(80, 60), view[f"column_{number}"][0]

    with ThreadPoolExecutor(4) as pool:
        for number, (image, value) in enumerate(pool.map(use, range(8))):
            assert_array_equal(image, expected)
            assert value == number


def test_views_on_threads_share_a_universe(kinase):
    expected = [step.positions.copy() for step in kinase.trajectory[:12]]

    def positions(frame):
        view = lozenge.View(kinase)
        view.frame = frame
        return view.positions()

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(positions, range(12))), expected)


def test_python_runs_while_a_view_works(tmp_path):
    view = lozenge.View([[0, 0, 0]])
    with ThreadPoolExecutor(1) as pool:
        export = pool.submit(view.run, "turntable turn.png, 50, 200")
        # With the GIL held, the first picture would not be seen before the last.
        assert len(wait_for(lambda: list(tmp_path.glob("turn*.png")))) < 50
        export.result()


def test_ctrl_c_interrupts_and_leaves_the_view_usable():
    main = threading.get_ident()
    frames = LazyFrames(10**6, on_read=lambda frame: frame == 5 and signal.pthread_kill(main, signal.SIGINT))
    view = lozenge.View(frames)
    with pytest.raises(KeyboardInterrupt):
        view.save("long.lozenge")
    assert view.run("count_atoms") == 2
    assert len(frames.asked) < 10**6


def test_a_source_that_uses_its_view_is_refused():
    view = lozenge.View(LazyFrames(2, on_read=lambda frame: view.run("count_atoms")))
    with pytest.raises(lozenge.Error, match="cannot use a view"):
        view.frame = 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_views_work_in_multiprocessing(python, method):
    script = """
        import multiprocessing, sys
        import MDAnalysis, numpy as np, lozenge

        def draw(view, frame):
            view.frame = frame
            return view.image(60, 80)

        def draw_inherited(frame):
            return draw(view, frame)

        def refuse(size):
            try:
                lozenge.View(np.zeros((size, 3))).run("show stiks")
            except lozenge.Error as error:
                return error

        if __name__ == "__main__":
            view = lozenge.View(MDAnalysis.Universe(*sys.argv[2:]))
            view["score"] = np.arange(1398)
            view.run("spectrum score")
            expected = [draw(view, frame) for frame in (0, 5, 9)]
            assert (expected[0] != expected[1]).any()
            with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
                assert np.array_equal(pool.starmap(draw, [(view, 0), (view, 5), (view, 9)]), expected)
                if sys.argv[1] == "fork":
                    assert np.array_equal(pool.map(draw_inherited, (0, 5, 9)), expected)
                print(pool.apply(refuse, [2]))
    """
    assert "choose from cartoon" in python(script, method, datafiles.PRM_NCBOX, datafiles.TRJ_NCBOX)


def test_a_forked_process_can_be_interrupted_and_exits(python):
    script = """
        import os, signal, sys, lozenge

        view = lozenge.View([[0, 0, 0]])
        view.image(50, 50)
        if os.fork() == 0:
            view.run("count_atoms")
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            try:
                view.run("turntable turn.gif, 3600, 2000")
            except KeyboardInterrupt:
                print(view.run("count_atoms"))
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert python(script) == "1\n3\n"


def test_python_exits_while_views_are_at_work(python):
    script = """
        import glob, threading, time, contextlib, lozenge

        def work():
            with contextlib.suppress(lozenge.Error, RuntimeError):
                lozenge.View([[0, 0, 0]]).run("turntable turn.png, 3600, 1000")

        threading.Thread(target=work, daemon=True).start()
        while not glob.glob("turn*.png"):
            time.sleep(0.01)
        lozenge.View([[0, 0, 0]])
        print("leaving")
    """
    assert python(script) == "leaving\n"


def test_all_but_pictures_works_with_no_opengl(python, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json")
    script = """
        import lozenge

        view = lozenge.View([[0, 0, 0]])
        try:
            view.image()
        except lozenge.Error as error:
            print(view.run("count_atoms"), error)
    """
    printed = python(script)
    assert printed.startswith("1 ")
    assert "OpenGL" in printed
