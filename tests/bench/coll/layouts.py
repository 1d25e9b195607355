"""The jobs of the emulated benchmark, and the least bytes that a collective puts on their links."""

from dataclasses import dataclass

RANKS = 16
VECTORS = ("bcast", "reduce", "allreduce", "scan", "exscan")
BLOCKS = ("reduce_scatter", "reduce_scatter_block", "gather", "gatherv", "scatter", "scatterv",
          "allgather", "allgatherv")
EXCHANGES = ("alltoall", "alltoallv", "alltoallw")
# No barrier: where ranks share cores, its time is the scheduler's.
COLLECTIVES = VECTORS + BLOCKS + EXCHANGES

# The values of the option `coll` that run on each MPI; "flat" is that MPI's own call.
CONTENDERS = {"tuned": ("flat", "auto"), "han": ("flat",), "mpich": ("flat", "auto")}


@dataclass
class Layout:
    leaves: str  # as tests/support/cluster takes them
    hosts: str  # a digit for each rank

    def tiers(self) -> list[list[set[int]]]:
        """The ranks behind each host's link, and behind each leaf's."""
        def behind(names: list[str]) -> set[int]:
            return {rank for rank, digit in enumerate(self.hosts) if f"n{digit}" in names}

        leaves = [leaf.split(",") for leaf in self.leaves.split()]
        return [[behind([host]) for leaf in leaves for host in leaf], list(map(behind, leaves))]


LAYOUTS = {
    "block": Layout("n0,n2 n1,n3", "0000111122223333"),
    "round-robin": Layout("n0,n2 n1,n3", "0123012301230123"),
    "uneven": Layout("n0,n2 n1,n3", "0001111111233333"),
    "three-leaves": Layout("n0,n3 n1,n4,n5 n2", "0001112223334455"),
}


def argument(collective: str, size: int) -> int:
    """The bytes of the vector or of a block, for a size of the benchmark."""
    return size // (RANKS if collective in BLOCKS else 128 if collective in EXCHANGES else 1)


def block(collective: str, size: int, turn: int) -> float:
    return argument(collective, size) * ((1 + turn % 3) / 2 if collective[-1] in "vw" else 1)


def least_bytes(collective: str, size: int, inside: set[int], group_count: int) -> float:
    """What a group's link must carry in its busier direction. The root is rank 0."""
    outside = set(range(RANKS)) - inside
    if collective in ("bcast", "reduce"):
        return size
    if collective == "allreduce":  # 2 (groups - 1) transfers of each byte, shared evenly
        return 2 * size * (group_count - 1) / group_count
    if collective in ("scan", "exscan"):  # each run of ranks needs a vector of its own
        return size * max(sum(r + 1 in side and r not in side for r in range(RANKS))
                          for side in (inside, outside))
    if collective in EXCHANGES:
        return sum(block(collective, size, a + b) for a in inside for b in outside)
    rooted = collective.startswith(("gather", "scatter"))
    return max(sum(block(collective, size, rank) for rank in side)
               for side in (inside, outside) if not (rooted and 0 in side))


def limit(layout: Layout, collective: str, size: int) -> float:
    """The least bytes on the busiest link."""
    return max(least_bytes(collective, size, group, len(tier))
               for tier in layout.tiers() for group in tier)
