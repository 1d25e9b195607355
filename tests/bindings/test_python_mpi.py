"""The Python package with mpi4py, on four ranks. mpi4py's own collectives give the right values."""

import array
import contextlib
import gc
import io
import os
import runpy
import sys
import tempfile
import traceback
import unittest
from pathlib import Path

import hiertopo
import numpy as np
from mpi4py import MPI

ROOT = Path(__file__).resolve().parents[2]
WORLD = MPI.COMM_WORLD
RANK, PEER = WORLD.rank, WORLD.rank ^ 2
check = unittest.TestCase()
equal = check.assertEqual


def describe(hosts, node="core:4 pu:1"):
    """Each rank writes the same file for itself."""
    Path("job").write_text("".join(f"{host} -\n" for host in hosts))
    os.environ.update(HIERTOPO_PLACEMENT=os.path.abspath("job"), HIERTOPO_NODE=str(node))


def assert_pairs_meet(comm):
    hosts = comm.allgather("AABB"[RANK])
    equal(hosts[:2], hosts[2:])
    equal(hiertopo.reorder_old_rank(comm, comm.rank), RANK)
    equal(hiertopo.reorder_new_rank(comm, RANK), comm.rank)


def test_all_names():
    equal([name for name in hiertopo.__all__ if not hasattr(hiertopo, name)], [])


def test_graphs():
    for weights in [None, MPI.UNWEIGHTED, [7]]:
        for comm in [
            hiertopo.reorder_dist_graph_adjacent(WORLD, sources=[PEER], destinations=[PEER],
                                                 sourceweights=weights, destweights=weights),
            hiertopo.reorder_dist_graph(WORLD, [RANK], [1], np.array([PEER]), weights=weights),
        ]:
            check.assertIsInstance(comm, MPI.Distgraphcomm)
            assert_pairs_meet(comm)
            equal(comm.Get_dist_neighbors(),
                  ([comm.rank ^ 2], [comm.rank ^ 2], ([7], [7]) if weights == [7] else None))
            report = hiertopo.reorder_query(comm)
            equal((report.between_hosts_before, report.between_hosts_after, report.kept),
                  (28 if weights == [7] else 4, 0, hiertopo.Kept.NOT))
            check.assertRaises(MPI.Exception, comm.Send, b"", 99)
            comm.Free()
    assert_pairs_meet(hiertopo.reorder_compute(WORLD, [PEER], [2**40]))


def test_the_order_alone_takes_mpis_constants():
    comm = hiertopo.reorder_compute(WORLD, [PEER], MPI.UNWEIGHTED)
    equal(hiertopo.reorder_query(comm).between_hosts_before, 4)
    comm = hiertopo.reorder_compute(WORLD, *(([], MPI.WEIGHTS_EMPTY) if RANK else ([2], [9])))
    equal(hiertopo.reorder_query(comm).between_hosts_before, 9)


def test_one_rank_gives_the_whole_graph():
    edges = ([0, 1], [1, 1], [2, 3], [5, 5]) if RANK == 0 else ([], [], [], MPI.WEIGHTS_EMPTY)
    assert_pairs_meet(hiertopo.reorder_dist_graph(WORLD, *edges))


def test_options():
    info = MPI.Info.Create()
    info.Set("hiertopo_mode", "node")
    for given in [info, {"hiertopo_mode": "node", "hiertopo_verbose": False}]:
        comm = hiertopo.reorder_compute(WORLD, [PEER], info=given)
        equal((comm.rank, hiertopo.reorder_query(comm).mode), (RANK, hiertopo.Mode.NODE))
    comm = hiertopo.reorder_dist_graph_adjacent(WORLD, [PEER], [PEER], reorder=False)
    equal((comm.rank, hiertopo.reorder_query(comm).cost_after), (RANK, None))
    equal(hiertopo.reorder_new_rank(WORLD, 0), None)


def test_grids():
    comm = hiertopo.reorder_cart(WORLD, [2, 2], [False, True], weights=[1000, 1])
    equal(comm.Get_topo()[:2], ([2, 2], [0, 1]))
    assert_pairs_meet(comm)
    assert_pairs_meet(hiertopo.reorder_cart_compute(WORLD, (2, 2), True, weights=[1000, 1]))
    equal(hiertopo.reorder_cart(WORLD, [3], reorder=False) == MPI.COMM_NULL, RANK == 3)
    equal(hiertopo.dims_create(WORLD, 2, extents=[1000, 10]), ([4, 1], [10, 250]))
    dims = np.array([0, 4], np.intc)
    equal((hiertopo.dims_create(WORLD, dims)[0], list(dims)), ([1, 4], [0, 4]))


def test_migration():
    def data_of(rank):
        return [np.arange(6.0).reshape(2, 3).T, np.zeros((0, 5), "i2"), np.array(7),
                np.ones(3, "i4,M8[s]")][rank]

    comm = hiertopo.reorder_compute(WORLD, [PEER])
    moved = hiertopo.migrate_alloc(comm, data_of(RANK))
    equal(repr(moved), repr(data_of(comm.rank)))
    equal(repr(hiertopo.migrate_alloc(comm, moved, back=True)), repr(data_of(RANK)))
    values = array.array("d", [RANK] * 2)
    hiertopo.migrate(comm, MPI.IN_PLACE, values)
    equal(list(values), [comm.rank] * 2)
    room = bytearray(16)
    hiertopo.migrate(comm, values, [room, MPI.DOUBLE], back=True)
    equal(list(np.frombuffer(room)), [RANK] * 2)


def test_splits_and_devices():
    group = hiertopo.split_by_hint(WORLD, "machine", key=-RANK)
    equal(group.allgather(RANK), [1, 0] if RANK < 2 else [3, 2])
    equal(hiertopo.split_by_info(WORLD, info={"mpi_hw_resource_type": "machine"}).size, 2)
    equal(hiertopo.split_by_hint(WORLD, "core"), MPI.COMM_NULL)
    check.assertIn("not bound", hiertopo.split_why_null())
    equal(hiertopo.device_assign(WORLD), (None, None))

    describe("AABB", ROOT / "tests/split/one_gpu.xml")
    gpu, nic = hiertopo.device_assign(WORLD)
    equal((gpu.bus_id, gpu.ordinal, nic.bus_id), ("0000:3b:00.0", 0, "0000:3c:00.0"))
    machine = hiertopo.machine_discover(WORLD)
    equal(machine and machine.host(3), None if RANK else "B")


def test_one_ranks_fault_is_raised_on_all():
    def unless_rank_2(right, wrong):
        return wrong if RANK == 2 else right

    for call, kind, message in [
        (lambda: hiertopo.split_by_hint(WORLD, "sokcet"), hiertopo.HintError, "socket"),
        (lambda: hiertopo.reorder_compute(WORLD, [unless_rank_2(0, 9)]), ValueError, "rank 2"),
        (lambda: hiertopo.reorder_compute(WORLD, [0], unless_rank_2([1], [1, 2])), ValueError,
         "1 entries, not 2"),
        (lambda: hiertopo.reorder_dist_graph(WORLD, [0], [unless_rank_2(1, 5)], [1]), ValueError,
         "5 entries"),
        (lambda: hiertopo.split_by_hint(WORLD, "machine", unless_rank_2(0, "x")),
         unless_rank_2(hiertopo.ArgumentError, TypeError), "integer"),
        (lambda: hiertopo.hier_comm(WORLD, info=unless_rank_2(None, 5)),
         unless_rank_2(hiertopo.ArgumentError, TypeError), "MPI.Info"),
        (lambda: hiertopo.migrate_alloc(WORLD, [unless_rank_2(1, None)]), ValueError, "objects"),
        (lambda: hiertopo.hier_comm(MPI.COMM_NULL), hiertopo.ArgumentError, "(?i)null"),
        (lambda: hiertopo.device_assign(0), TypeError, "MPI.Comm"),
    ]:
        check.assertRaisesRegex(kind, message, call)


def test_hierarchy():
    describe("ABBA")
    with hiertopo.hier_comm(WORLD) as hier:
        equal([hier.vrank(rank) for rank in range(4)], [0, 2, 3, 1])
        equal((hier.levels, hier.rank(1), hier.group_sizes(0)), (["machine"], 3, [2, 2]))
        equal((hier.group(0, 2), hier.leader(0, 2), hier.local_rank(0, 2)), (1, 1, 1))
        equal((hier.is_even(0), hier.is_flat, hier.is_ordered), (True, False, False))
        equal(hier.tree().parent, [None, 0, 1, 0][RANK])
        equal(hier.up().allgather(RANK), [0, 1] if RANK < 2 else [3, 2])
        low = hier.low()
        check.assertRaisesRegex(ValueError, "belongs to a hierarchy", low.Free)
        low.Dup().Free()
        check.assertRaises(IndexError, hier.low, 1)
    equal(low, MPI.COMM_NULL)
    hier.Free()
    check.assertRaisesRegex(ValueError, "was freed", hier.Barrier)


def test_a_hierarchy_is_freed_once_all_have_dropped_it():
    freed = []
    key = MPI.Comm.Create_keyval(delete_fn=lambda *_: freed.append(True))
    low = hiertopo.hier_comm(WORLD).low()
    low.Set_attr(key, 1)
    if RANK != 2:
        del low
    for expected in [[], [True]]:
        gc.collect()
        hiertopo.hier_comm(WORLD).Free()
        equal(freed, expected)
        low = None


def test_collectives():
    counts, starts = [1, 2, 0, 3], [7, 0, 2, 3]
    own, square = counts[RANK], (np.array(counts) + counts[RANK])
    offsets = [0, 48, 96, 144]
    calls = {
        "Bcast": lambda s, r: (s if RANK == 1 else r, 1),
        "Reduce": lambda s, r: (s, r if RANK == 3 else None, MPI.MAX, 3),
        "Allreduce": lambda s, r: (s.reshape(4, 6, order="F"), [r, "d"]),
        "Allreduce in place": lambda s, r: (MPI.IN_PLACE, [s, 5]),
        "Scan": lambda s, r: (s, r),
        "Exscan": lambda s, r: (s, r if RANK else r.copy(), MPI.PROD),
        "Reduce_scatter": lambda s, r: (s[:6], r[:own], counts),
        "Reduce_scatter by recvbuf": lambda s, r: (s[:6], r[:own]),
        "Reduce_scatter_block": lambda s, r: (s, r[:6], MPI.MAX),
        "Gather": lambda s, r: (s[:6], r, 2),
        "Gatherv": lambda s, r: (s[:own], [r, counts, starts, MPI.DOUBLE], 2),
        "Scatter": lambda s, r: ([s, 2, MPI.DOUBLE], r[:2], 1),
        "Scatterv": lambda s, r: ([s, (counts, starts)], r[:own]),
        "Allgather": lambda s, r: (MPI.IN_PLACE, s),
        "Allgatherv": lambda s, r: (s[:own], [r, counts]),
        "Alltoall": lambda s, r: (s, r),
        "Alltoallv": lambda s, r: ([s, square], [r, square, [0, 6, 12, 18], MPI.DOUBLE]),
        "Alltoallw": lambda s, r: ([s, (square, offsets), [MPI.DOUBLE] * 4],
                                   [r, square, offsets, [MPI.DOUBLE] * 4]),
        "Barrier": lambda s, r: (),
    }
    describe("ABBA")
    hier = hiertopo.hier_comm(WORLD)
    for name, arguments in calls.items():
        results = []
        for comm in [WORLD, hier]:
            buffers = np.array([np.arange(24.0) + 100 * RANK, np.zeros(24)])
            getattr(comm, name.split()[0])(*arguments(*buffers))
            results.append(buffers.tolist())
        equal(*results, name)

    for code in "bBhHiIlLqQfdgFDG":
        values = np.full(3, RANK, code)
        hier.Allreduce(MPI.IN_PLACE, values)
        equal(list(values), [6] * 3)


def test_wrong_buffers():
    hier, four = hiertopo.hier_comm(WORLD), np.zeros(4)
    for call, message in [
        (lambda: hier.Allreduce(four, np.zeros(3)), "differ in count"),
        (lambda: hier.Allreduce(four, np.zeros(4, "i8")), "or datatype"),
        (lambda: hier.Allreduce(four, None), "differ in count"),
        (lambda: hier.Allreduce(four[::2], four[:2]), "contiguous"),
        (lambda: hier.Allreduce(b"ab", b"cd"), "writable"),
        (lambda: hier.Bcast(four.astype(">f8")), "no datatype"),
        (lambda: hier.Bcast([four, 5]), "do not fit"),
        (lambda: hier.Allgather(four, [four, 4]), "do not fit"),
        (lambda: hier.Alltoall(np.zeros(5), np.zeros(5)), "cannot be cut"),
        (lambda: hier.Allgatherv(four[:1], [four, [1] * 4, [0, 1, 2, 4]]), "do not fit"),
        (lambda: hier.Allgatherv(four[:1], [four, [1] * 4, [-1, 1, 2, 3]]), "do not fit"),
        (lambda: hier.Allgatherv(four[:1], [four, [1] * 3]), "4 entries"),
        (lambda: hier.Alltoallw(four, four), "datatypes"),
        (lambda: hier.Reduce_scatter(four, four, [2] * 4), "recvcounts"),
        (lambda: hier.Bcast(four, root=4), "root"),
    ]:
        check.assertRaisesRegex(hiertopo.ArgumentError, message, call)


def test_masks_migrate_and_are_refused_in_buffers():
    comm = hiertopo.reorder_compute(WORLD, [PEER])
    mine = np.ma.array(np.arange(4.0), mask=np.arange(4) == RANK, fill_value=-1 - RANK)
    expected = np.where(np.arange(4) == comm.rank, -1 - comm.rank, np.arange(4))
    equal(list(hiertopo.migrate_alloc(comm, mine).filled()), list(expected))
    check.assertRaisesRegex(hiertopo.ArgumentError, "masked", hiertopo.migrate, comm, mine,
                            np.zeros(4))
    with hiertopo.hier_comm(WORLD) as hier:
        check.assertRaisesRegex(hiertopo.ArgumentError, "masked", hier.Allreduce, mine, np.zeros(4))


def test_the_example():
    describe("ABAB")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(ROOT / "examples/ring.py"))
    equal("".join(WORLD.allgather(output.getvalue())), "between hosts: 8, then 4\nsum: 6\n")


def check_that_nothing_aborts_after_finalize():
    comm, hier, four = hiertopo.reorder_cart(WORLD, [4]), hiertopo.hier_comm(WORLD), np.zeros(4)
    typed = [four, [1] * 4, [0, 8, 16, 24], [MPI.DOUBLE] * 4]
    MPI.Finalize()
    for call, *values in [
        (hiertopo.hier_comm, WORLD, None, {"hiertopo_coll": "flat"}),
        (hiertopo.split_by_hint, comm, "machine"),
        (hiertopo.reorder_query, comm),
        (hiertopo.reorder_new_rank, comm, 0),
        (hiertopo.reorder_old_rank, comm, 0),
        (hiertopo.migrate, comm, four, four.copy()),
        (hiertopo.migrate_alloc, comm, four),
        (hier.Barrier,),
        (hier.Allreduce, MPI.IN_PLACE, four),
        (hier.Alltoallv, MPI.IN_PLACE, four),
        (hier.Alltoallw, MPI.IN_PLACE, typed),
    ]:
        check.assertRaisesRegex(hiertopo.ArgumentError, "MPI_Finalize|MPI has ended", call, *values)
    hier.Free()


def main():
    """A failure ends the job, or the other ranks would wait."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, test in list(globals().items()):
            if name.startswith("test_"):
                describe("AABB")
                try:
                    test()
                except Exception:
                    traceback.print_exc()
                    sys.stderr.flush()
                    WORLD.Abort(1)
                if RANK == 0:
                    print(name, "passed")
        check_that_nothing_aborts_after_finalize()


if __name__ == "__main__":
    main()
