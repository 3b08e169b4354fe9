"""Times a million positions in an array to the first picture: `python first_picture.py PROGRAM LOOK`.

PROGRAM is `lozenge` or `ovito`, and LOOK is `plain` or `lit`. It prints the seconds without and with the import.
"""

import math
import sys
import time
from collections.abc import Callable

import numpy as np

# The atoms along each edge of a cubic lattice; their spacing, their radius and their jitter in angstroms.
SIDE = 100
SPACING = 2.5
RADIUS = 1.4
JITTER = 0.1
SIZE = (800, 600)
# Both look at the origin from here, with +y up and a field of 30°.
EYE = (400, 300, 600)

Draw = Callable[[np.ndarray, bool], object]


def import_lozenge() -> Draw:
    from lozenge import View

    def draw(positions: np.ndarray, is_lit: bool) -> object:
        view = View(positions, radii=RADIUS)
        view.run(f"set look, {'studio' if is_lit else 'plain'}; camera {' '.join(map(str, EYE))}, 0 0 0, 0 1 0")
        return view.image(*SIZE)

    return draw


def import_ovito() -> Draw:
    from ovito.data import DataCollection
    from ovito.pipeline import Pipeline, StaticSource
    from ovito.vis import OpenGLRenderer, TachyonRenderer, Viewport

    def draw(positions: np.ndarray, is_lit: bool) -> object:
        data = DataCollection()
        particles = data.create_particles(count=len(positions))
        particles.create_property("Position", data=positions)
        particles.vis.radius = RADIUS
        Pipeline(source=StaticSource(data=data)).add_to_scene()
        viewport = Viewport(type=Viewport.Type.Perspective, fov=math.radians(30), camera_pos=EYE)
        viewport.camera_dir = tuple(-np.array(EYE))
        viewport.camera_up = (0, 1, 0)
        renderer = TachyonRenderer() if is_lit else OpenGLRenderer(antialiasing_level=1)
        return viewport.render_image(size=SIZE, renderer=renderer)

    return draw


def main() -> None:
    program, look = sys.argv[1:3]
    lattice = SPACING * (np.indices((SIDE,) * 3).reshape(3, -1).T - (SIDE - 1) / 2)
    positions = np.ascontiguousarray(lattice + np.random.default_rng(1).normal(0, JITTER, lattice.shape))
    start = time.perf_counter()
    draw = {"lozenge": import_lozenge, "ovito": import_ovito}[program]()
    imported = time.perf_counter()
    draw(positions, {"plain": False, "lit": True}[look])
    end = time.perf_counter()
    print(f"{end - imported:.3f} {end - start:.3f}")


if __name__ == "__main__":
    main()
