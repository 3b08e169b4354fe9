"""Times calls on a million atoms, beside the same from Rust: `cargo bench -p lozenge-python | python calls.py`."""

import json
import statistics
import sys
import timeit

import numpy as np

import lozenge

# As in calls.rs.
SIDE = 100
SPACING = 2.5
REPEATS = 31


def main() -> None:
    rust = json.load(sys.stdin)
    positions = (SPACING * np.indices((SIDE,) * 3).reshape(3, -1).T).astype(np.float32)
    heights = positions[:, 2].copy()
    view = lozenge.View(positions, elements=29)
    view.run("set look, plain")
    calls = {
        "turn": lambda: view.run("turn y, 1"),
        "count": lambda: view.run("count_atoms z < 100"),
        "indices": lambda: view.indices("z < 100"),
        "positions": view.positions,
        "set column": lambda: view.__setitem__("height", heights),
        "get column": lambda: view["height"],
        "image": lambda: view.image(800, 600),
    }
    print(f"{'ms':12}{'Rust':>10}{'Python':>10}")
    for name, call in calls.items():
        seconds = statistics.median(timeit.repeat(call, number=1, repeat=REPEATS))
        print(f"{name:12}{1e3 * rust[name]:10.3f}{1e3 * seconds:10.3f}")


if __name__ == "__main__":
    main()
