/* Checks that every kind of call sees one MPI_COMM_WORLD, with all that belongs to it. Runs on 6
 * ranks, and prints the rank, the launcher's rank and 42. Its argument is a scratch file. */
#include "program.h"

#include <pthread.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define SIZE 6
#define LONG 513

static int rank;
static int errors_on_world, errors_elsewhere, deletions;

static int attribute(MPI_Comm comm, int keyval)
{
    int *value;
    int found;

    MPI_Comm_get_attr(comm, keyval, &value, &found);
    CHECK(found);
    return *value;
}

static int count_deletion(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)keyval, (void)value, (void)state;
    CHECK(rank_in(comm) == rank && (comm == WORLD) == (deletions == 1));
    deletions++;
    return MPI_SUCCESS;
}

static void check_name_and_attributes(void)
{
    static int value = 7;
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Comm copy;
    int keyval;
    int result;

    MPI_Comm_get_name(WORLD, name, &result);
    CHECK(strcmp(name, "MPI_COMM_WORLD") == 0);
    CHECK(FROM_FORTRAN(TO_FORTRAN(WORLD)) == WORLD);
    CHECK(attribute(WORLD, MPI_APPNUM) == 0);

    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &keyval, NULL);
    MPI_Comm_set_attr(WORLD, keyval, &value);
    MPI_Comm_dup(WORLD, &copy);
    CHECK(attribute(copy, keyval) == value && attribute(WORLD, keyval) == value);
    CHECK(attribute(copy, MPI_TAG_UB) == attribute(WORLD, MPI_TAG_UB));
    MPI_Comm_compare(copy, WORLD, &result);
    CHECK(result == MPI_CONGRUENT);
    MPI_Comm_free(&copy);
    MPI_Comm_delete_attr(WORLD, keyval);
    CHECK(deletions == 2);
    MPI_Comm_free_keyval(&keyval);
}

/* As a library that cleans up in MPI_Finalize. */
static int clean_up(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    CHECK(rank_in(WORLD) == rank);
    deletions++;
    return MPI_SUCCESS;
}

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    ++*(*comm == WORLD ? &errors_on_world : &errors_elsewhere);
}

static int send_to_nobody(MPI_Comm comm)
{
    return MPI_Send(&rank, 1, MPI_INT, SIZE, 0, comm);
}

static void check_handler(MPI_Comm comm, MPI_Errhandler expected)
{
    MPI_Errhandler handler;

    MPI_Comm_get_errhandler(comm, &handler);
    CHECK(handler == expected);
    MPI_Errhandler_free(&handler);
}

static void check_error_handlers(void)
{
    MPI_Errhandler handler;
    MPI_Comm child;

    check_handler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(send_to_nobody(WORLD) != MPI_SUCCESS);

    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_split(WORLD, 0, 0, &child);
    check_handler(WORLD, handler);
    check_handler(child, handler);
    send_to_nobody(WORLD);
    MPI_Comm_call_errhandler(WORLD, MPI_ERR_OTHER);
    send_to_nobody(child);
    MPI_Cart_create(WORLD, 1, (int[]){SIZE + 1}, (int[]){0}, 0, &(MPI_Comm){MPI_COMM_NULL});
    CHECK(errors_on_world == 3 && errors_elsewhere == 1);
    MPI_Comm_free(&child);
    MPI_Errhandler_free(&handler);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void *pass_round(void *tag)
{
    MPI_Status status;
    int previous;

    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % SIZE, *(int *)tag, &previous, 1, MPI_INT,
                 (rank + SIZE - 1) % SIZE, *(int *)tag, WORLD, &status);
    CHECK((previous + 1) % SIZE == rank && status.MPI_SOURCE == previous);
    return NULL;
}

static void check_threads(int level)
{
    int tags[] = {1, 2};
    pthread_t thread;

    if (level != MPI_THREAD_MULTIPLE)
        return;
    CHECK(pthread_create(&thread, NULL, pass_round, &tags[0]) == 0);
    pass_round(&tags[1]);
    pthread_join(thread, NULL);
}

static void check_derived_communicators(void)
{
    const int next = (rank + 1) % SIZE;
    const int previous = (rank + SIZE - 1) % SIZE;
    MPI_Comm comms[3];
    MPI_Group group;
    int found;

    MPI_Comm_group(WORLD, &group);
    MPI_Group_rank(group, &found);
    CHECK(found == rank);
    MPI_Group_free(&group);

    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, (int[]){1}, 1, &next, (int[]){1},
                                   MPI_INFO_NULL, 1, &comms[0]);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, &found, 1, MPI_INT, comms[0]);
    CHECK(found == previous);

    MPI_Comm_split(WORLD, rank < 2, 0, &comms[1]);
    MPI_Intercomm_create(comms[1], 0, WORLD, rank < 2 ? 2 : 0, 5, &comms[2]);
    MPI_Allreduce(&rank, &found, 1, MPI_INT, MPI_SUM, comms[2]);
    CHECK(found == (rank < 2 ? 2 + 3 + 4 + 5 : 0 + 1));
    for (int i = 0; i < 3; i++)
        MPI_Comm_free(&comms[i]);
}

/* On ranks 0 to 2, which renumbering may spread over hosts as 1 and 2. */
static void check_long_reduction(void)
{
    static int operand[LONG];
    static int sum[LONG];
    MPI_Comm half;

    MPI_Comm_split(WORLD, rank / 3, 0, &half);
    operand[LONG - 1] = 1 << rank_in(half);
    for (int root = 0; root < 3; root++)
        MPI_Reduce(operand, sum, LONG, MPI_INT, MPI_SUM, root, half);
    CHECK(sum[LONG - 1] == 7);
    MPI_Comm_free(&half);
}

static void check_window(void)
{
    MPI_Win window;
    int previous = -1;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Win_create(&previous, sizeof previous, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    if (code != MPI_SUCCESS)
        return; /* Open MPI may have no windows over TCP */
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % SIZE, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK((previous + 1) % SIZE == rank);
    MPI_Win_free(&window);
}

/* MPI-IO may itself call MPI. The test looks at the file. */
static void write_in_order(const char *path)
{
    MPI_File file;

    CHECK(MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    MPI_File_write_ordered(file, &"012345"[rank], 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int keyval;
    int level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    rank = rank_in(WORLD);
    check_name_and_attributes();
    check_error_handlers();
    check_threads(level);
    check_derived_communicators();
    check_long_reduction();
    check_window();
    write_in_order(argv[1]);

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    MPI_Comm_free_keyval(&keyval);
    MPI_Finalize();
    CHECK(deletions == 3);
    printf("%d %d 42\n", rank, launched_as());
    return 0;
}
