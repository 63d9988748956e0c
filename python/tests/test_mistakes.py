"""Each mistake raises an ordinary exception with the user's line, and leaves the space usable."""

import gc

import numpy as np
import pytest

import einkorn as ek


def raises_at_its_line(load, body, kind, message):
    source = f"import math, random\nimport numpy as np\nCOUNT, LIST = 0, [1]\ndef work(i, x):\n    {body}\n"
    work, line = load(source).work, source.count("\n")
    with pytest.raises(kind, match=rf"{message}.*module_\d+\.py:{line}\)") as caught:
        ek.parallel_for(4, work, x=np.zeros(4))
    assert type(caught.value) is kind


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("x[i - 1] = 1", IndexError, r"index \[-1\] is out of bounds for view `x`"),
        ("x[i] = 6 // (i - 2)", ZeroDivisionError, "divided by zero"),
        ("assert i < 3, f'i is {i}'", AssertionError, "i is 3"),
    ],
)
def test_a_fault(load, body, kind, message):
    raises_at_its_line(load, body, kind, message)


@pytest.mark.once
@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("x[i] = (1, 2)[i]", IndexError, "out of bounds"),
        ("assert x[1:3][i] == 0", IndexError, "out of bounds for a slice of `x`"),
        ("x[i] = len(x[i - 1 :])", IndexError, "computed end -1"),
        ("x[i] = int(x[i] / 0)", OverflowError, "does not fit"),
        ("x[i] = 10 ** (i + 17)", OverflowError, "does not fit 64 bits"),
        ("x[i] = 2 ** (i - 1)", ValueError, "power -1"),
        ("x[i] = 1 << i - 1", ValueError, "negative count"),
        ("x[i] = i + 2**70", OverflowError, "64 bits"),
        ("if i: y = 1\n    x[i] = y", UnboundLocalError, "`y` is read before"),
        ("raise KeyError('gone')", RuntimeError, "KeyError: gone"),
        ("x[i] = y", NameError, "`y` is not defined"),
        ("x[i / 2] = 1", TypeError, "needs an integer.*use `//`"),
        ("x[i, 0] = 1", IndexError, "1 dimensions"),
        ("x[i] = x + 1", TypeError, "needs a number"),
        ("x[:] = 1", TypeError, "one element of `x`"),
        ("x[i] = x.sum()", AttributeError, "has no `sum`"),
        ("x[i] = np.dot(x, x)", TypeError, "cannot call `dot`"),
        ("x[i] = random.random()", TypeError, "draw from `einkorn.Random"),
        ("y = np.zeros(3)", TypeError, "use a list"),
        ("y = [v for v in x if v]", TypeError, "cannot keep an iterator"),
        ("y = zip(x, x)", TypeError, "cannot keep an iterator"),
        ("x[i] = np.uint32(i) if i else i - 1", OverflowError, "-1 does not fit the type that another path"),
        ("x[i] = min(np.uint64(i), -1)", OverflowError, "is no uint64"),
        ("x[i] = math.sqrt(1, 2)", TypeError, "`sqrt` is called in a way"),
        ("x[i] = {1: 2}[i]", SyntaxError, "cannot have"),
        ("work(i, x)", RecursionError, "calls itself"),
        ("global COUNT\n    COUNT += 1", TypeError, "use `parallel_reduce`"),
        ("LIST[0] = i", TypeError, "cannot change the host's `LIST`"),
        ("y = [1]\n    y.append(2)", AttributeError, "has no `append`"),
        ("y = [[0] * 2] * 2", TypeError, "one inner list"),
        ("y = (1, 2) if i else 3", TypeError, "on one path"),
        ("a, b = [0], [1]\n    c = a if i else b\n    c[0] = 2", TypeError, "another name holds it"),
    ],
)
def test_a_mistake(load, body, kind, message):
    raises_at_its_line(load, body, kind, message)


def fill(i: int, x: ek.View1D[float], value: int = 1):
    x[i] = value


def test_a_fault_in_a_view_is_raised_at_the_latest_by_a_read():
    view = ek.View([2])
    with pytest.raises(IndexError, match="kernel `index ValueError: `.*`x`"):
        ek.parallel_for("index ValueError: ", 3, fill, x=view)
        view[0]
    ek.parallel_for(2, fill, x=view, value=4)
    assert list(view) == [4, 4]


@pytest.mark.once
@pytest.mark.parametrize(
    ("launch", "kind", "message"),
    [
        (lambda: ek.parallel_for(2, fill), TypeError, "needs a value for `x`"),
        (lambda: ek.parallel_for(2, fill, x=np.zeros(2), y=1), TypeError, "`y`, and has only"),
        (lambda: ek.parallel_for(2, fill, x=np.zeros((2, 2))), TypeError, "annotated as a `View1D`"),
        (lambda: ek.parallel_for(2, fill, x=np.zeros(2), value=2**31), OverflowError, "does not fit int32"),
        (lambda: ek.parallel_for(2, fill, x=np.zeros(2, np.float16)), TypeError, "no type for float16"),
        (lambda: ek.parallel_for(2, fill, x=np.ma.zeros(2)), TypeError, "ignore its mask"),
        (lambda: ek.parallel_for(2.0, fill, x=np.zeros(2)), TypeError, "runs over integers"),
        (lambda: ek.parallel_for(2, print), TypeError, "needs a function"),
        (lambda: ek.parallel_for(2, eval("lambda i: i")), OSError, "needs the source"),
        (lambda: ek.MDRangePolicy([0], [1, 2]), ValueError, "as many ends"),
        (lambda: ek.TeamPolicy(2, 0), ValueError, "needs a member"),
        (lambda: ek.View([-1]), ValueError, "none below 0"),
        (lambda: ek.View([2**45]).fill(0), MemoryError, "cannot allocate"),
        (lambda: ek.View([2], str), TypeError, "no type that a view can hold"),
    ],
)
def test_a_bad_call(launch, kind, message):
    ek.parallel_for(2, fill, x=np.zeros(2), value=3)
    with pytest.raises(kind, match=message):
        launch()


@pytest.mark.once
def test_the_native_module_checks_what_the_package_gives_it():
    storage = ek._native.Storage(16)
    for offset, shape, strides in ((1, [2], [1]), (0, [2], [2**63]), (0, [2**40, 2**40], [0, 0])):
        with pytest.raises(ValueError, match="does not fit"):
            ek._native.Part(storage, "float64", offset, shape, strides)
    store = ("assign", ("index", 0, ("array", ("literal", "int", 0))), None, ("literal", "float64", 1.0))
    with pytest.raises(NotImplementedError, match="uses a type"):
        ek._native.Kernel(
            [([1], [(("f", 1), "do", None, store)], ("tuple",), None)], 1, [(0, "x", "int8", 1, True, False)], [], None
        )


@pytest.mark.once
def test_integers_do_not_pass_for_annotated_floats():
    with pytest.raises(TypeError, match="annotated as having floats"):
        ek.parallel_for(3, fill, x=np.array([1, 2, 3]))


def test_a_fault_outlives_its_kernel(load):
    module, x = load("def work(i, x):\n    assert x[i] < 50, 'it is too large'\n    x[i] += 1\n"), ek.View([4], int)
    ek.parallel_for(4, module.work, x=x)
    x[2] = 99
    with pytest.raises(AssertionError, match="it is too large"):
        ek.parallel_for(4, module.work, x=x)
        del module.work
        gc.collect()
        junk = [bytes([255]) * length for length in range(480, 3000, 8)]
        ek.fence()
