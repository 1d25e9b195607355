/* A broadcast written on a tree: first a binomial one, then one that enters each host once. */
#include <hiertopo/hiertopo.h>
#include <stdio.h>

static void broadcast(int *value, const hiertopo_tree *tree, MPI_Comm comm)
{
    int parent = hiertopo_tree_parent(tree);

    if (parent != HIERTOPO_NONE)
        MPI_Recv(value, 1, MPI_INT, parent, 0, comm, MPI_STATUS_IGNORE);
    for (int i = 0; i < hiertopo_tree_child_count(tree); i++)
        MPI_Send(value, 1, MPI_INT, hiertopo_tree_child(tree, i), 0, comm);
}

static void check(int status)
{
    if (status != HIERTOPO_SUCCESS) {
        fprintf(stderr, "%s\n", hiertopo_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv)
{
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int root = size - 1;
    int first = rank == root ? 42 : 0;
    int second = rank == root ? 43 : 0;

    hiertopo_tree *tree;
    check(hiertopo_tree_knomial(size, 2, root, rank, &tree));
    broadcast(&first, tree, MPI_COMM_WORLD);
    hiertopo_tree_free(tree);

    hiertopo_hier *hier;
    check(hiertopo_hier_comm(MPI_COMM_WORLD, "machine", MPI_INFO_NULL, &hier));
    check(hiertopo_hier_tree(hier, 2, root, rank, &tree));
    broadcast(&second, tree, MPI_COMM_WORLD);
    printf("rank %d, at depth %d, got %d and %d\n", rank, hiertopo_tree_depth(tree), first, second);
    hiertopo_tree_free(tree);
    hiertopo_hier_free(&hier);

    MPI_Finalize();
    return first != 42 || second != 43;
}
