"""Programs in PyKokkos's style."""

import math

import numpy as np
import pytest

import einkorn as pk


@pk.classtype
class Body:
    def __init__(self, place: float):
        self.place: float = place
        self.cell: int = place

    def offset(self) -> float:
        return self.place - self.cell


@pk.workload(places=pk.ViewTypeInfo(layout=pk.LayoutRight))
class Drift:
    def __init__(self, count: int):
        self.count: int = count
        self.places: pk.View1D[pk.double] = pk.View([count], pk.double)
        self.spread: float = 0
        self.report = None

    @pk.main
    def run(self):
        half: int = count / 2  # noqa: F821
        timer = pk.Timer()
        pk.parallel_for(self.count, lambda i: 0.75 * i, self.places)
        pk.parallel_for("move", half, self.move)
        self.spread = pk.parallel_reduce(self.count, lambda i, acc: acc + Body(self.places[i]).offset())
        self.seconds = timer.seconds()

    @pk.function
    def push(self, body: Body) -> None:
        body.place += sqrt(4.0)  # noqa: F821

    @pk.workunit
    def move(self, i: int):
        body: Body = Body(places[i])  # noqa: F821
        self.push(body)
        self.places[i] = body.place

    @pk.callback
    def results(self):
        self.report = list(self.places), self.spread


def test_a_workload_runs_its_main_and_then_its_callback():
    drift = Drift(5)
    pk.execute(pk.ExecutionSpace.Default, drift)
    assert drift.report == ([2, 2.75, 1.5, 2.25, 3], 1.5)
    assert drift.seconds > 0


@pk.functor
class Fill:
    def __init__(self):
        self.value: int = 1
        self.table: pk.View2D[int] = pk.View([2, 3], int)

    @pk.workunit
    def cell(self, i: int, j: int):
        self.table[i][j] = self.value + j


def test_a_functors_fields_are_read_at_each_launch():
    fill, policy = Fill(), pk.MDRangePolicy([0, 0], [2, 3], [8, 8])
    pk.parallel_for(policy, fill.cell)
    first, fill.value, fill.table = fill.table, 7, pk.View([2, 3], pk.int32)
    pk.parallel_for(policy, fill.cell)
    assert (first[1][2], fill.table[1][2], first.dtype) == (3, 9, pk.int32)


def test_a_list_of_workunits():
    def put(i, view, value):
        view[i] = value

    a, b = pk.View([2]), pk.View([2])
    pk.parallel_for(2, [put, put], args_0={"view": a, "value": 1.5}, args_1={"view": b, "value": 2.5})
    assert (list(a), list(b)) == ([1.5, 1.5], [2.5, 2.5])


def test_atomics():
    cells, taken = pk.View([9], pk.int32), pk.View([40], pk.int32)
    cursor = pk.View([1], pk.int32, trait=pk.Trait.Atomic)
    cells[5:8] = 1

    def work(i: int):
        pk.atomic_add(cells, [0], i)
        pk.atomic_increment(cells, [1])
        pk.atomic_fetch_max(cells, [2], i)
        pk.atomic_fetch_or(cells, [3], i)
        pk.atomic_fetch_sub(cells, [4], 2)
        if i < 3:
            pk.atomic_fetch_mul(cells, [5], 3)
            pk.atomic_fetch_lshift(cells, [6], 2)
        if pk.atomic_compare_exchange(cells, [7], 1, 0) == 1:
            cells[8] += 1
        slot = cursor[0] = cursor[0] + 1
        taken[slot - 1] = i

    pk.parallel_for(40, work)
    assert list(cells) == [780, 40, 39, 63, -80, 27, 64, 0, 1]
    assert sorted(taken) == list(range(40))


@pytest.mark.parametrize("size", [pk.AUTO, 4])
def test_a_team_with_scratch_and_one_member_picked(size):
    a, sums, starts = np.arange(24.0).reshape(2, 3, 4), pk.View([2]), pk.View([2, 3], pk.int32)

    def work(team: pk.TeamMember, acc: pk.Acc[float], columns: int):
        block: int = team.league_rank()
        twice: pk.ScratchView1D[float] = pk.ScratchView1D(team.team_scratch(0), columns + 1)

        def prepare(j: int):
            twice[j] = 2 * j

        def row(i: int, outer: pk.Acc[float]):
            outer += pk.parallel_reduce(
                pk.ThreadVectorRange(team, columns), lambda j, inner: inner + a[block][i][j] * twice[j]
            )

        def count(i: int, before: pk.Acc[int], is_last: bool):
            if is_last:
                starts[block][i] = before
            before += i + 1

        pk.parallel_for(pk.TeamThreadRange(team, columns), prepare)
        team.team_barrier()
        total: float = pk.parallel_reduce(pk.TeamThreadRange(team, a.shape[1]), row)
        pk.parallel_scan(pk.TeamThreadRange(team, 3), count)
        if team.team_rank() == 0 and total > 0:
            sums[block] += total

        def contribute():
            acc += total  # noqa: F823

        pk.single(pk.PerTeam(team), contribute)

    policy = pk.TeamPolicy(2, size, 2).set_scratch_size(0, pk.PerTeam(pk.ScratchView1D[float].shmem_size(5)))
    expected = (a * 2 * np.arange(4)).sum((1, 2))
    assert pk.parallel_reduce(policy, work, columns=4) == expected.sum()
    assert (list(sums), np.asarray(starts).tolist()) == (expected.tolist(), [[0, 1, 3]] * 2)


@pytest.mark.parametrize(("size", "members"), [(pk.AUTO, 1), (3, 3)])
def test_members_that_do_their_own_work(size, members):
    out = np.full(2 * members, -1)

    def work(team, acc):
        out[team.league_rank() * team.team_size() + team.team_rank()] = team.team_rank()
        acc += 1

    assert pk.parallel_reduce(pk.TeamPolicy(2, size), work) == 2 * members
    assert out.tolist() == list(range(members)) * 2


@pytest.mark.once
@pytest.mark.parametrize(
    "body",
    [
        "out[team.team_rank()] = 1",
        "out[0] += 1",
        "pk.atomic_add(out, [0], 1)",
        "if team.team_rank() == 0: return",
        "x = 0\n    if team.team_rank() == 0: x = 1\n    out[0] = x",
        "x = [0]\n    if team.team_rank() == 0: x[0] = 1",
        "pk.parallel_for(pk.ThreadVectorRange(team, 2), lambda j: pk.atomic_add(out, [j], 1))",
    ],
)
def test_members_that_differ_across_a_barrier_are_refused(load, body):
    work = load(f"import einkorn as pk\ndef work(team, out):\n    {body}\n    team.team_barrier()\n").work
    with pytest.raises(NotImplementedError, match="each do their own work at .*; put that line"):
        pk.parallel_for(pk.TeamPolicy(1, 4), work, out=np.zeros(4))


def test_bins():
    keys = np.array([9.5, 0.5, 4.0, 1.0, 10.0, 0.25])
    sorter, rows = pk.BinSort(keys, pk.BinOp1D(keys, 2, 0, 10)), np.arange(12).reshape(6, 2)
    sorter.create_permute_vector()
    assert [list(part) for part in (sorter.get_permute_vector(), sorter.get_bin_count(), sorter.get_bin_offsets())] == [
        [1, 2, 3, 5, 0, 4],
        [4, 1, 1],
        [0, 4, 5],
    ]
    sorter.sort(rows)
    assert rows[:, 0].tolist() == [2, 4, 6, 10, 0, 8]


@pytest.mark.once
def test_bins_of_three_dimensions_with_an_order_inside():
    places = np.random.default_rng(1).random((50, 3))
    sorter = pk.BinSort(places, pk.BinOp3D(places, [2, 3, 2], [0, 0, 0], [1, 1, 1]), sort_within_bins=True)
    sorter.create_permute_vector()
    bins = np.ravel_multi_index((places * [2, 3, 2]).astype(int).T, (2, 3, 2))
    assert list(sorter.get_permute_vector()) == np.lexsort((*places.T[::-1], bins)).tolist()
    with pytest.raises(ValueError, match="key .* is outside the bins"):
        pk.BinSort(places, pk.BinOp3D(places, [2, 2, 2], [0, 0, 0], [0.5, 1, 1])).create_permute_vector()


@pytest.mark.once
def test_names_of_spaces_and_types():
    assert (pk.backend(pk.OpenMP), pk.backend(pk.ExecutionSpace("Serial"))) == ("threads", "serial")
    assert pk.backend(pk.get_default_space()) == pk.backend()
    with pytest.raises(RuntimeError, match="no HIP backend"):
        pk.set_default_space(pk.HIP)

    def work(i, acc):
        third: pk.real = 1 / 3
        acc += third + math.rsqrt(4)

    assert pk.parallel_reduce(1, work) == 1 / 3 + 0.5
    pk.set_default_precision(pk.float)
    try:
        assert (pk.View([1]).dtype, pk.parallel_reduce(1, work)) == (pk.float32, np.float32(1 / 3) + np.float32(0.5))
    finally:
        pk.set_default_precision(pk.double)


@pytest.mark.once
def test_scratch_follows_the_default_precision():
    def work(team, acc):
        shared = pk.ScratchView1D(team.team_scratch(0), 1)
        shared[0] = 0.1
        acc += shared[0]

    for precision, expected in ((pk.float, float(np.float32(0.1))), (pk.double, 0.1)):
        pk.set_default_precision(precision)
        assert pk.parallel_reduce(pk.TeamPolicy(1, pk.AUTO), work) == expected


@pytest.mark.once
def test_a_range_on_serial_runs_in_order():
    kept, running = np.zeros(10, int), np.ones(10)

    def keep_odd(i, count):
        if i % 2 == 0:
            return
        kept[count] = i
        count += 1

    def halve(i, acc, last_pass):
        running[i] += running[i - 1] if i else 0
        acc = acc / 2 + 1

    for end in (10, 8):
        assert pk.parallel_reduce(pk.RangePolicy(pk.Serial, 2, end), keep_odd) == end // 2 - 1
    assert kept.tolist()[:5] == [3, 5, 7, 9, 0]
    assert pk.parallel_scan(pk.RangePolicy(pk.Debug, 0, 3), halve) == 1.75
    assert running.tolist()[:4] == [1, 2, 3, 1]
    with pytest.raises(TypeError, match="accumulator"):
        pk.parallel_reduce(pk.RangePolicy(pk.OpenMP, 2, 10), keep_odd)
