"""Sends a wave through two slits, and plots its mean intensity.

pip install matplotlib
python python/examples/waves.py waves.png
"""

import argparse
import math

import matplotlib.pyplot as plt
import numpy as np

import einkorn as ek

# The wave crosses half a cell in each step.
COURANT, WAVELENGTH, MARGIN = 0.5, 12, 30


@ek.function
def damping(i: int, j: int, side: int) -> float:
    """It rises towards the edges, which would otherwise reflect."""
    depth = max(0, MARGIN - min(i, j, side - 1 - i, side - 1 - j))
    return 0.25 * (depth / MARGIN) ** 2


@ek.workunit
def advance(
    i: int, j: int, step: int, now: ek.View2D[float], other: ek.View2D[float], intensity: ek.View2D[float]
) -> None:
    """`other` has the step before, and gets the next."""
    side = now.shape[0]
    in_slit = abs(abs(i - side // 2) - 2 * WAVELENGTH) < WAVELENGTH // 3
    if j == side // 4 and not in_slit:
        return
    curvature = now[i - 1, j] + now[i + 1, j] + now[i, j - 1] + now[i, j + 1] - 4 * now[i, j]
    push = math.sin(2 * math.pi * COURANT * step / WAVELENGTH) if j == MARGIN + 2 else 0.0
    loss = damping(i, j, side)
    other[i, j] = (2 * now[i, j] - (1 - loss) * other[i, j] + COURANT**2 * (curvature + push)) / (1 + loss)
    intensity[i, j] += other[i, j] ** 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("picture", nargs="?", help="the file to write; without one, a window opens")
    parser.add_argument("--side", type=int, default=400, help="the cells along each side")
    options = parser.parse_args()
    side, steps = options.side, 4 * options.side

    now, other, intensity = (ek.View[float]([side, side]) for _ in range(3))
    inside, timer = ek.MDRangePolicy([1, 1], [side - 1, side - 1]), ek.Timer()
    for step in range(steps):
        ek.parallel_for(inside, advance, step=step, now=now, other=other, intensity=intensity)
        now, other = other, now
    print(f"{steps} steps on {ek.backend()} in {timer.seconds():.2f} s")

    behind = np.asarray(intensity)[:, side // 4 :] / steps
    plt.imshow(np.sqrt(behind), cmap="inferno")
    plt.colorbar(label="root mean square height")
    plt.title("A wave behind two slits")
    if options.picture:
        plt.savefig(options.picture)
    else:
        plt.show()


if __name__ == "__main__":
    main()
