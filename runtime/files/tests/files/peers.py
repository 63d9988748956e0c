"""NumPy's and VTK's side of python.rs. Usage: peers.py write-npy|check-npy|check-vtk FOLDER"""

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_array_equal
from numpy.typing import NDArray


def counting(*shape: int) -> NDArray[np.int64]:
    return np.arange(np.prod(shape), dtype=np.int64).reshape(shape)


K = counting(2, 3, 4)
ARRAYS: dict[str, NDArray[Any]] = {
    "bool": K % 3 == 0,
    "uint8": K.astype(np.uint8),
    "int16": (K - 9).astype(np.int16),
    "int32": (K - 9).astype(np.int32),
    "uint64": K.astype(np.uint64),
    "float16": (K / 8).astype(np.float16),
    "float32": K.astype(np.float32) / np.float32(7),
    "float64": K / 7,
    "complex128": K - 0.5j,
    "empty": counting(2, 0, 4).astype(np.int32),
    "scalar": np.array(2.5, np.float32),
    "vectors": counting(2, 3, 3).astype(np.float32),
}


def write_npy(folder: Path) -> None:
    for name, array in ARRAYS.items():
        big = array.astype(array.dtype.newbyteorder(">"))
        np.save(folder / f"{name}-C-little.npy", array)
        np.save(folder / f"{name}-F-big.npy", big.copy(order="F"))
        for form, data, version in [("C-big", big, (2, 0)), ("F-little", array.copy(order="F"), (3, 0))]:
            with open(folder / f"{name}-{form}.npy", "wb") as file:
                np.lib.format.write_array(file, data, version)


def check_npy(folder: Path) -> None:
    for name, array in ARRAYS.items():
        for order in ["right", "left"]:
            assert_array_equal(np.load(folder / f"{name}-{order}.npy"), array, f"{name}-{order}", strict=True)
    assert np.isfortran(np.load(folder / "float64-left.npy", mmap_mode="r"))
    assert not np.isfortran(np.load(folder / "float64-right.npy"))


def read_vtk(path: Path, time: float | None) -> Any:
    """Fails on any error or warning of the reader's."""
    # They are imported by name, which spares mypy their very large stubs.
    core, xml = (importlib.import_module(f"vtkmodules.{name}") for name in ["vtkCommonCore", "vtkIOXML"])
    messages = core.vtkStringOutputWindow()
    core.vtkOutputWindow.SetInstance(messages)
    reader = xml.vtkXMLImageDataReader() if path.suffix == ".vti" else xml.vtkXMLPolyDataReader()
    assert reader.CanReadFile(str(path)), path
    reader.SetFileName(str(path))
    reader.Update()
    assert not messages.GetOutput(), messages.GetOutput()
    steps = reader.GetOutputInformation(0).Get(reader.GetExecutive().TIME_STEPS())
    assert tuple(steps or ()) == (() if time is None else (time,)), steps
    return reader.GetOutput()


def check_field(fields: Any, name: str, expected: NDArray[Any]) -> None:
    assert_array_equal(np.asarray(memoryview(fields.GetArray(name))), expected, name, strict=True)


def along_x(field: NDArray[Any], rank: int) -> NDArray[Any]:
    """The field's values with x fastest, and any components beside each other."""
    return field.reshape(-1, *field.shape[rank:], order="F")


def with_zeros(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.pad(vectors, [(0, 0), (0, 1)])


def check_vtk(folder: Path) -> None:
    volume = read_vtk(folder / "volume.vti", 0.3)
    assert volume.GetDimensions() == (3, 4, 5)
    assert (volume.GetOrigin(), volume.GetSpacing()) == ((-1.0, 2.0, 0.1), (0.5, 0.25, 1e-7))
    cells = volume.GetCellData()
    assert cells.GetScalars().GetValue(volume.ComputeCellId([1, 2, 0])) == K[1, 2, 0]
    check_field(cells, "density", along_x(K * 1.0, 3))
    check_field(cells, "solid", along_x((K % 3 == 0).astype(np.uint8), 3))
    check_field(cells, "wave", along_x(np.stack([K, np.full(K.shape, -0.5)], axis=-1), 3))
    check_field(volume.GetPointData(), "ρ <&> \"'<AppendedData", along_x(counting(3, 4, 5).astype(np.int32), 3))

    plane = read_vtk(folder / "plane.vti", None)
    assert (plane.GetDimensions(), plane.GetCellData().GetVectors().GetName()) == ((3, 4, 1), "arrays")
    check_field(plane.GetCellData(), "arrays", along_x(ARRAYS["vectors"], 2))
    check_field(plane.GetCellData(), "flat", with_zeros(along_x(K[:, :, 1:3] * 1.0, 2)))

    cloud = read_vtk(folder / "cloud.vtp", 2.0)
    assert_array_equal([cloud.GetPoint(point) for point in range(3)], with_zeros(K[1, :, :2]))
    assert [cloud.GetCell(cell).GetPointId(0) for cell in range(cloud.GetNumberOfVerts())] == [0, 1, 2]
    check_field(cloud.GetPointData(), "velocity", ARRAYS["vectors"][0])
    check_field(cloud.GetPointData(), "kind", counting(3).astype(np.int32))
    assert read_vtk(folder / "none.vtp", None).GetNumberOfPoints() == 0


if __name__ == "__main__":
    {"write-npy": write_npy, "check-npy": check_npy, "check-vtk": check_vtk}[sys.argv[1]](Path(sys.argv[2]))
