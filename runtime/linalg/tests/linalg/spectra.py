"""Writes random arrays, and NumPy's transforms of them along some axes: spectra.py FOLDER AXIS.."""

import sys
from pathlib import Path

import numpy as np

SHAPE = (6, 11, 5)


def main(folder: Path, axes: list[int]) -> None:
    random = np.random.default_rng(1)
    signal = random.normal(size=SHAPE)
    data = signal + 1j * random.normal(size=SHAPE)
    spectrum = np.fft.rfftn(signal, axes=axes)
    # No real signal has this spectrum.
    spoilt = spectrum + 1j * random.normal(size=spectrum.shape)
    np.save(folder / "signal.npy", signal)
    np.save(folder / "data.npy", data)
    np.save(folder / "spoilt.npy", spoilt)
    np.save(folder / "fftn.npy", np.fft.fftn(data, axes=axes))
    np.save(folder / "ifftn.npy", np.fft.ifftn(data, axes=axes))
    np.save(folder / "rfftn.npy", spectrum)
    np.save(folder / "irfftn.npy", np.fft.irfftn(spoilt, s=[SHAPE[axis] for axis in axes], axes=axes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(axis) for axis in sys.argv[2:]])
