"""The example notebook in a kernel, and the widget in JupyterLab in Chromium."""

import io
import json
import shutil
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import REPOSITORY, wait_for

import lozenge

# How long the browser waits for anything, in milliseconds.
PATIENCE = 60_000


@pytest.fixture(autouse=True)
def _own_jupyter(tmp_path, monkeypatch):
    for variable in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))


def test_the_example_notebook_runs(display):
    notebook = nbformat.read(REPOSITORY / "examples/notebook.ipynb", as_version=4)
    check = """
        from MDAnalysis.lib.distances import calc_bonds
        universe.trajectory[-1]
        assert abs(gaps[-1] - calc_bonds(*universe.select_atoms("name CA and resid 52 145").positions)) < 1e-3
        assert window.poll() is None
        window.kill()
    """
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.execute(notebook, timeout=300)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum({"image/png", "application/vnd.jupyter.widget-view+json"} <= data.keys() for data in shown) == 2


def test_a_view_shows_itself_as_a_picture_without_anywidget(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    view = lozenge.View([[0, 0, 0]])
    assert np.array_equal(Image.open(io.BytesIO(view._repr_mimebundle_()["image/png"])), view.image())


@pytest.fixture
def lab(tmp_path):
    """Opens a notebook of some cells in a JupyterLab on the loopback address, and gives its page."""
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    chromium = shutil.which("chromium")
    assert chromium, "this test needs chromium"
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *options]) as server, sync_playwright() as playwright:

        def open_notebook(*cells):
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, "test.ipynb")
            runtime = tmp_path / "JUPYTER_RUNTIME_DIR"
            wait_for(lambda: any(runtime.glob("jpserver-*-open.html")))
            address = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            page = playwright.chromium.launch(executable_path=chromium).new_page(
                viewport={"width": 1200, "height": 900}
            )
            page.set_default_timeout(PATIENCE)
            page.goto(f"{address['url']}lab/tree/test.ipynb?token={address['token']}")
            kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            page.wait_for_function(f"{kernel}?.status === 'idle'")
            return page

        try:
            yield open_notebook
        finally:
            server.terminate()


def run_cell(page, index):
    page.evaluate(f"window.jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-cell')")


def red_centre(picture):
    """Where the red atom is on the screen, as a share of the picture's width and height, and how much it covers."""
    red, green, blue = np.moveaxis(np.asarray(Image.open(io.BytesIO(picture.screenshot())), int), 2, 0)[:3]
    is_red = (red > 2 * green + 30) & (red > 2 * blue + 30)
    rows, columns = is_red.nonzero()
    if not is_red.any():
        return {"x": np.nan, "y": np.nan, "area": 0}
    return {"x": columns.mean() / is_red.shape[1], "y": rows.mean() / is_red.shape[0], "area": is_red.mean()}


def test_the_widget_follows_the_mouse_the_slider_and_later_cells(lab):
    page = lab(
        """
        import lozenge
        # An oxygen in front of a carbon, and in the next frame above it.
        view = lozenge.View([[[0, 0, -4], [0, 0, 4]], [[0, 0, -4], [0, 2, 4]]], elements=["C", "O"], radii=1)
        view.run("as spheres; camera 0 0 30, 0 0 0, 0 1 0")
        view.widget(400, 300)
        """,
        "print('at', view.frame, view.run('get_view')['eye'][0] < -1); view.run('color blue')",
    )
    run_cell(page, 0)
    picture = page.locator(".lozenge img")
    wait_for(lambda: red_centre(picture)["area"] > 0)
    first = red_centre(picture)
    assert (first["x"], first["y"]) == pytest.approx((0.5, 0.5), abs=0.02)

    page.locator(".lozenge input").press("ArrowRight")
    expect(page.locator(".lozenge output")).to_have_text("1 / 1", timeout=PATIENCE)
    wait_for(lambda: red_centre(picture)["y"] < 0.4)

    def drag(right, down, button):
        box = picture.bounding_box()
        x = box["x"] + box["width"] / 2
        y = box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down(button=button)
        page.mouse.move(x + right, y + down, steps=10)
        page.mouse.up(button=button)

    drag(60, 0, "left")
    wait_for(lambda: red_centre(picture)["x"] > 0.58)
    drag(0, 90, "right")
    wait_for(lambda: red_centre(picture)["y"] > 0.6)
    page.mouse.wheel(0, 300)
    wait_for(lambda: 0 < red_centre(picture)["area"] < 0.6 * first["area"])

    run_cell(page, 1)
    expect(page.locator(".jp-OutputArea-output").last).to_have_text("at 1 True", timeout=PATIENCE)
    wait_for(lambda: red_centre(picture)["area"] == 0)
    expect(page.locator(".lozenge [role=alert]")).to_be_empty()
