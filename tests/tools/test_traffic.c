/* The readers of traffic, on files small enough to work out by hand. */
#include "map/graph_file.h"
#include "support/support.h"

#include <hiertopo/traffic.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MARKET "%%MatrixMarket matrix "
#define GENERAL MARKET "coordinate integer general\n"
#define WORLD_OF_3 "D\tMPI_COMM_WORLD\tprocs: 0,1,2\n"

/* Three ranks, and the traffic of the pairs 0-1, 0-2 and 1-2. */
static const struct good_file {
    const char *name, *text;
    double pairs[3];
} good_files[] = {
    {"METIS, no fmt", "3 2\n2\n1 3\n2\n", {1, 0, 1}},
    {"METIS 0", "3 2 000\n2\n1 3\n2\n", {1, 0, 1}},
    {"METIS 1", "3 2 1\n2 5\n1 5 3 7\n2 7\n", {5, 0, 7}},
    {"METIS 010", "3 2 010\n9 2\n9 1 3\n9 2\n", {1, 0, 1}},
    {"METIS 011", "3 2 11\n9 2 5\n9 1 5 3 7\n9 2 7\n", {5, 0, 7}},
    {"METIS 100", "3 2 100\n8 2\n8 1 3\n8 2\n", {1, 0, 1}},
    {"METIS 101", "3 2 101\n8 2 5\n8 1 5 3 7\n8 2 7\n", {5, 0, 7}},
    {"METIS 110", "3 2 110\n8 9 2\n8 9 1 3\n8 9 2\n", {1, 0, 1}},
    {"METIS 111, ncon 2", "3 2 111 2\n8 9 9 2 5\n8 9 9 1 5 3 7\n8 9 9 2 7\n", {5, 0, 7}},
    {"METIS that is square", "3 3 010 2\n9 9 2 3\n9 9 1 3\n9 9 1 2\n", {1, 1, 1}},
    {"METIS, first vertex alone", "3 1\n\n3\n2\n", {0, 0, 1}},
    {"METIS, a comment is no vertex", "% a\n3 1\n3\n% b\n\n1 % c\n", {0, 1, 0}},
    {"METIS, last vertex alone", "3 1\n2\n1\n", {1, 0, 0}},
    {"METIS, idle blank lines", "\n3 2\n\n2\n\n1 3\n\n2\n\n", {1, 0, 1}},
    {"METIS, a loop", "3 1\n1 2\n1\n\n", {1, 0, 0}},
    {"METIS, 64 bits", "3 1 1\n2 5000000000\n1 5000000000\n\n", {5e9, 0, 0}},

    {"Scotch", "0\n3\t4\n0\t000\n1\t1\n2\t0\t2\n1\t1\n", {1, 0, 1}},
    {"Scotch from 1, weights", "0\n3 4\n1 011\n9 1 5 2\n9 2 5 1 7 3\n9 1 7 2\n", {5, 0, 7}},
    {"Scotch, labels", "0\n3 4\n0 110\n30 1 7 20\n10 1 5 20\n20 2 7 30 5 10\n", {5, 0, 7}},
    {"Scotch, any line ends", "0\n3 2\n0 010 1\n4\n2 0 1 4 0\n", {0, 4, 0}},

    {"coordinates add up", GENERAL "3 3 4\n1 2 2\n2 1 3\n3 2 7\n3 3 9\n", {5, 0, 7}},
    {"no entries", GENERAL "3 3 0\n", {0, 0, 0}},
    {"comments and blanks", GENERAL "%\n\n3 3 1\n\n% a\n1 3 4\n\n", {0, 4, 0}},
    {"symmetric", MARKET "coordinate integer symmetric\n3 3 1\n2 1 4\n", {8, 0, 0}},
    {"pattern", MARKET "Coordinate PATTERN General\n3 3 2\n1 2\n2 3\n", {1, 0, 1}},
    {"real", MARKET "coordinate real general\n3 3 2\n1 2 0.25\n2 3 1.5e+3\n", {0.25, 0, 1500}},
    {"tiny", MARKET "coordinate real general\n3 3 2\n1 2 1e-20\n2 3 3e-20\n", {1e-20, 0, 3e-20}},
    {"array", MARKET "array integer general\n3 3\n0\n1\n2\n4\n0\n8\n16\n32\n0\n", {5, 18, 40}},
    {"symmetric array", MARKET "array real symmetric\n3 3\n9\n1\n2\n9\n3\n9\n", {2, 4, 6}},

    {"commas", "9,2,0\n3,0,7\n0,0,0\n", {5, 0, 7}},
    {"semicolons", "0;2;0\n3;0;7\n0;0;0\n", {5, 0, 7}},
    {"spaces, a diagonal", "9 2  0 \n3 0 7\n0 0 0\n", {5, 0, 7}},
    {"spaces and tabs", "0 2\t0\n3 0 7\n0 0 0\n", {5, 0, 7}},
    {"numpy", "# bytes\n0.0e+00 5.0e+00 0.0e+00\n0 0 7.0\n0 0 0\n", {5, 0, 7}},
    {"quotes, empty rows", "\"0\",\"5\",\"0\",\n,,,\n0, 0, 7,\n\n0,0,0,\n", {5, 0, 7}},
    {"decimal commas", "0;0,5;0\n0;0;7,25\n0;0;0\n", {0.5, 0, 7.25}},
    {"tabs, decimal commas", "0\t0,5\t0\n0\t0\t7\n0\t0,25\t0\n", {0.5, 0, 7.25}},
    {"tabs, labels with spaces",
     "\trank 0\trank 1\trank 2\nrank 0\t0\t5\t0\nrank 1\t0\t0\t7\nrank 2\t0\t0\t0\n",
     {5, 0, 7}},
    {"commas padded with tabs", "0,\t5,\t0\n0,\t0,\t7\n0,\t0,\t0\n", {5, 0, 7}},
    {"commas, then a tab", "0,5,0\t# a\n0,0,7\t\n0,0,0\t# c\n", {5, 0, 7}},
    {"names above", "rank 0,rank 1,rank 2\n0,5,0\n0,0,7\n0,0,0\n", {5, 0, 7}},
    {"numbers above", "0 1 2\n0 5 0\n0 0 7\n0 0 0\n", {5, 0, 7}},
    {"numbers from 1 above", "1 2 3\n0 5 0\n0 0 7\n0 0 0\n", {5, 0, 7}},
    {"a first row that counts", "0,1,2\n0,0,7\n0,0,0\n", {1, 2, 7}},
    {"pandas", ",0,1,2\n0,0,5,0\n1,0,0,7\n2,0,0,0\n", {5, 0, 7}},
    {"R", "\"V1\" \"V2\" \"V3\"\n\"1\" 0 5 0\n\"2\" 0 0 7\n\"3\" 0 0 0\n", {5, 0, 7}},
    {"labels alone", "a,0,1,2\nb,0,0,7\nc,0,0,0\n", {1, 2, 7}},
    {"a title", "sep=;\nRun 12, in bytes\n\nfrom;a;b;c\na;0;5;0\nb;0;0;7\nc;0;0;0\n", {5, 0, 7}},

    {"edges, as square as a matrix", "src,dst,bytes\n0,1,2\n1,0,3\n1,2,7\n", {5, 0, 7}},
    {"one edge", "src,dst,bytes\n2,0,4\n", {0, 4, 0}},
    {"two edges", "src,dst,bytes\n0,1,5\n1,2,7\n", {5, 0, 7}},
    {"four edges", "src,dst,bytes\n0,1,2\n0,1,3\n1,2,7\n1,1,9\n", {5, 0, 7}},
    {"edges, a silent last rank", "src,dst,bytes\n0,1,5\n2,2,0\n", {5, 0, 0}},
    {"edges with blanks", "from to weight\n0 1 5\n1 2 7\n0 2 1\n", {5, 1, 7}},
    {"edges without amounts", "Source,Target\n0,1\n1,2\n", {1, 0, 1}},
    {"edges from a spreadsheet",
     "Run 12;;;\n;;;\n\"Size (kB)\";\"Sender Rank\";\"Receiver Rank\";\n0,5;0;1;\n7;2;1;\n",
     {0.5, 0, 7}},
    {"edges under other names", "rank,peer,bytes\n0,1,2\n1,0,3\n1,2,7\n", {5, 0, 7}},
    {"edges from pandas", ",src,dst,bytes,tag\n0,0,1,5,9\n1,1,2,7,9\n", {5, 0, 7}},
    {"edges from numpy",
     "# src dst bytes\n0.0e+00 1.0e+00 5.0e+00\n1.0 2.0 7.0\n0 0 0\n",
     {5, 0, 7}},
    {"edges, joined", "src\tdst\tbytes\n0\t1\t5\nsrc\tdst\tbytes\n1\t2\t7\n", {5, 0, 7}},
    {"a title is no header", "bytes from row to column\n0 5 0\n0 0 7\n0 0 0\n", {5, 0, 7}},
    {"nor is a corner", "src/dst,0,1,2\n0,0,5,0\n1,0,0,7\n2,0,0,0\n", {5, 0, 7}},
    {"nor any comment", "# from to\n0 5 0\n0 0 7\n0 0 0\n", {5, 0, 7}},

    {"monitoring, joined",
     "# POINT TO POINT\nE\t0\t1\t2 bytes\t1 msgs sent\t1,0\nI\t0\t1\t3 bytes\t1 msgs sent\n"
     "C\t0\t2\t99 bytes\t1 msgs sent\nD\tMY COMM\tprocs: 0\nO2A\t0\t9 bytes\n" WORLD_OF_3
     "S\t1\t2\t3 bytes\t1 msgs sent\nR\t1\t2\t4 bytes\t1 msgs sent\n" WORLD_OF_3 WORLD_OF_3,
     {5, 0, 7}},
};

static int parse(const char *text, enum ht_input format, hiertopo_graph **graph)
{
    const char *path = scratch_file("f", text);

    *graph = NULL;
    return ht_graph_read(path, format, false, graph);
}

static double traffic_between(const hiertopo_graph *graph, int a, int b)
{
    const int *neighbors;
    const int64_t *weights;
    int count = hiertopo_graph_neighbors(graph, a, &neighbors, &weights);

    for (int i = 0; i < count; i++)
        if (neighbors[i] == b)
            return (double)weights[i] / hiertopo_traffic_scale(graph);
    return 0;
}

static void check_file(const struct good_file *file, const char *text)
{
    hiertopo_graph *graph;

    if (parse(text, HT_INPUT_AUTO, &graph) != HIERTOPO_SUCCESS)
        stop_test("%s: %s", file->name, hiertopo_last_error());
    if (hiertopo_graph_vertex_count(graph) != 3)
        stop_test("%s: %d ranks", file->name, hiertopo_graph_vertex_count(graph));
    for (int pair = 0; pair < 3; pair++) {
        double found = traffic_between(graph, pair / 2, pair ? 2 : 1);
        if (fabs(found - file->pairs[pair]) > 1e-9 * file->pairs[pair])
            stop_test("%s: pair %d has %g, not %g", file->name, pair, found, file->pairs[pair]);
    }
    hiertopo_graph_free(graph);
}

static void every_form_gives_its_traffic(void **state)
{
    (void)state;
    for (size_t i = 0; i < HT_COUNT(good_files); i++)
        check_file(&good_files[i], good_files[i].text);
}

static void so_it_does_when_saved_on_windows(void **state)
{
    (void)state;
    for (size_t i = 0; i < HT_COUNT(good_files); i++) {
        char saved[1024] = "\xEF\xBB\xBF";
        char *end = saved + strlen(saved);

        for (const char *at = good_files[i].text; at[1]; at++) {
            if (*at == '\n')
                *end++ = '\r';
            *end++ = *at;
        }
        check_file(&good_files[i], saved);
    }
}

static const struct {
    const char *text, *message;
} bad_files[] = {
    {"", "f is empty"},
    {"% only this\n", "f is empty"},
    {"3\n2\n", "f:1: the number of edges is missing"},
    {"-3 1\n", "f:1: the number of vertices is '-3'"},
    {"16000000 1\n2\n1\n", "f:1: the header claims 16000000 vertices"},
    {"2000000000 1\n2\n1\n", "from 1 to 16777216"},
    {"2 9000000000000\n2\n1\n", "f:1: the header claims 9000000000000 edges; the file holds 1"},
    {"2 1 2\n2\n1\n", "f:1: fmt is '2'"},
    {"4 1\n2\n1\n", "f:3: the file ends after 2 of 4 vertices"},
    {"2 1\n2\n1\n1\n", "f:4: more lines than the header's 2 vertices"},
    {"2 1\n3\n1\n", "f:2: a neighbor is '3'"},
    {"2 1\n1\n0\n", "f:3: a neighbor is '0'"},
    {"2 1 1\n2 4\n1\n", "f:3: an edge's weight is missing"},
    {"2 1 1\n2 -4\n1 -4\n", "f:2: an edge's weight is '-4'"},
    {"2 1 1\n2 4\n1 5\n", "f:2: the graph is not symmetric: vertex 1 here and vertex 2 on line 3"},
    {"3 1\n2\n\n2\n", "f:2: the graph is not symmetric"},

    {"0\n2 2\n0 000\n1 1\n", "f:4: a vertex's degree is missing (read as a Scotch graph)"},
    {"0\n2 1\n0 000\n1 1\n1 0\n", "claims 1 arcs; the file holds 2"},
    {"0\n2 2\n0 000\n1 1\n1 0\n0\n", "f:6: the file goes on"},
    {"0\n2 2\n0 000\n1 2\n1 0\n", "f:4: the neighbor 2 is no vertex"},
    {"0\n2 0\n0 100\n7 0\n7 0\n", "two vertices have the label 7"},
    {"0\n2 1\n0 000\n0\n1 0\n",
     "f:4: the graph is not symmetric: vertex 0 here and vertex 1 on line 5"},
    {"0\n16000000 0\n0 000\n", "claims 16000000 vertices"},

    {GENERAL "% hiertopo recording, version 2\nanything\n", "f:2: this recording has version 2"},
    {GENERAL "% hiertopo recording, version 4\nend\n", "reads only up to version 3"},
    {GENERAL, "size is missing"},
    {GENERAL "16000000 16000000 0\n", "f:2: the file claims 16000000 ranks"},
    {GENERAL "2 3 0\n", "f:2: the matrix is 2 x 3, not square"},
    {GENERAL "2 2 9000000000\n1 2 3\n", "claims 9000000000 entries; the file holds 1"},
    {GENERAL "2 2 1\n1 2 3\n2 1 3\n", "claims 1 entries; the file holds 2"},
    {GENERAL "2 2 1\n0 1 3\n", "f:3: the row is '0'"},
    {GENERAL "2 2 1\n1 2\n", "f:3: the entry's value is missing"},
    {GENERAL "2 2 1\n1 2 3 4\n", "f:3: the line should end before '4'"},
    {GENERAL "2 2 1\n1 2 nan\n", "f:3: 'nan' is not a number"},
    {GENERAL "2 2 1\n1 2 1e19\n", "more than 2^63 - 1"},
    {MARKET "coordinate complex general\n", "f:1: the banner has 'complex'"},
    {MARKET "coordinate real skew-symmetric\n", "f:1: the banner has 'skew-symmetric'"},
    {MARKET "array real general\n100000 100000\n1\n", "claims 10000000000 entries"},

    {"0,1,2\n1,0,3\n", "f:1: the matrix is not square"},
    {"a,b,c\n0,1,2\n5,0,3\n", "the first column does not count them"},
    {"0,1,2\n1,0\n2,0,0\n", "f:2: the matrix is not square"},
    {"r0,r2,r1\n0,1,2\n1,0,0\n2,0,0\n", "f:1: 'r2' comes before 'r1'"},
    {"0,x\n1,0\n", "f:1: 'x' is not a number"},
    {",a,b,c\na,0,NaN,2\nb,1,0,0\nc,2,0,0\n", "f:2: 'NaN' is not a number"},
    {",a,b\na,0,5\nb,1,0\ntotal,1,5\n", "f:2: the matrix is not square: it has 3 rows"},
    {"0,5\n1,0\nsaved by me\n", "f:1: the matrix is not square: it has 3 rows"},
    {"0,1\n-1,0\n", "f:2: -1 is negative"},
    {"0,,2\n1,0,0\n2,0,0\n", "f:1: cell 2 is empty"},
    {"0,\"1,234\"\n1,0\n", "f:1: '1,234' is not a number"},
    {"0;1.234\n1;0\n", "f:1: '1.234' may have a thousands separator"},
    {"just some words\n", "no line is a row of numbers (read as a dense matrix)"},

    {"src,dst,bytes\n", "f:1: the list has no pair of ranks"},
    {"src,dst,bytes\n0,1\n", "f:2: this row has 2 cells, not 3"},
    {"src,dst,bytes\n0,1.5,5\n", "f:2: the receiving rank is '1.5'"},
    {"src,dst,bytes\n0,1,5\ntotal,,5\n", "f:3: the sending rank is 'total'"},
    {"src,dst,bytes\n0,1,-5\n", "f:2: -5 is negative"},
    {"src,dst,bytes\n#REF!,1,5\n0,1,5\n", "the spreadsheet's error '#REF!'"},
    {"src,dst,bytes\n1,2,5\n", "f: no row names rank 0"},
    {"src,dst,bytes\n0,16000000,5\n", "claims 16000001 ranks"},
    {"src,dst,size,time\n0,1,5,6\n", "f:1: several columns could be the traffic"},
    {"0,1,5\n1,2,7\n", "a list of pairs needs a header such as src,dst,bytes"},

    {"@ mpiP\n@ Command : ./app\n@ Version : 3.5.0\nTask AppTime MPITime MPI%\n0 1.5 0.3 20\n",
     "f is an mpiP report"},
    {"$ cat app.mpiP\n@ mpiP\n@ Command : ./app\n", "f is an mpiP report"},
    {"<system version=\"1\">\n  <cpu numaid=\"0\">\n  </cpu>\n</system>\n",
     "f is NCCL's topology XML"},
    {"<?xml version=\"1.0\"?>\n<system version=\"1\">\n</system>\n", "f is NCCL's topology XML"},
    {"<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n</topology>\n", "f is hwloc's XML"},
    {"{\n  \"ranks\": 4\n}\n", "f is JSON"},

    {"# POINT TO POINT\n" WORLD_OF_3, "f holds 1 of the files of 3 ranks"},
    {"# POINT TO POINT\nE\t0\t1\t12\n", "f:2: the word 'bytes' is missing"},
    {"# POINT TO POINT\nX\t0\t1\n", "f:2: no line of Open MPI's monitoring starts with 'X'"},
};

static void a_bad_file_names_its_fault(void **state)
{
    hiertopo_graph *graph;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(bad_files); i++) {
        check_failure(bad_files[i].text, parse(bad_files[i].text, HT_INPUT_AUTO, &graph),
                      HIERTOPO_ERR_FILE, bad_files[i].message);
        assert_null(graph);
    }
    assert_fails(parse("0,9223372036854775807\n1,0\n", HT_INPUT_AUTO, &graph), HIERTOPO_ERR_LIMIT,
                 "f: the edge weights add up");
}

static void a_named_format_settles_what_could_be_two(void **state)
{
    const char *text = "2 1 011\n9 2 5\n9 1 5\n";
    hiertopo_graph *graph;
    (void)state;

    assert_success(parse(text, HT_INPUT_AUTO, &graph));
    assert_int_equal(hiertopo_graph_vertex_count(graph), 2);
    hiertopo_graph_free(graph);
    assert_success(parse(text, HT_INPUT_DENSE, &graph));
    assert_int_equal(traffic_between(graph, 0, 2), 11 + 9);
    hiertopo_graph_free(graph);
    assert_success(parse("0 1 5\n1 3 7\n3 1 1\n", HT_INPUT_EDGES, &graph));
    assert_int_equal(traffic_between(graph, 1, 3), 7 + 1);
    hiertopo_graph_free(graph);
}

static void a_version_1_recording_stays_readable(void **state)
{
    hiertopo_graph *graph;
    (void)state;

    assert_success(ht_graph_read("recording_version_1.mtx", HT_INPUT_AUTO, false, &graph));
    assert_true(graph->traffic->in_bytes);
    assert_int_equal(hiertopo_graph_vertex_count(graph), 4);
    assert_int_equal(traffic_between(graph, 0, 1), 1024);
    assert_int_equal(traffic_between(graph, 0, 2), 5000000000);
    hiertopo_graph_free(graph);
}

/* Each rank r of four sent 1000 (r + 1) bytes to the next. */
static void so_does_one_that_release_1_0_wrote(void **state)
{
    hiertopo_graph *graph;
    (void)state;

    assert_success(hiertopo_traffic_read("ring_recorded_by_1.0.mtx", NULL, &graph));
    for (int rank = 0; rank < 4; rank++) {
        assert_int_equal(hiertopo_graph_neighbors(graph, rank, NULL, NULL), 2);
        assert_int_equal(traffic_between(graph, rank, (rank + 1) % 4), 1000 * (rank + 1));
    }
    hiertopo_graph_free(graph);
}

static void values_that_are_no_traffic_need_the_pattern(void **state)
{
    static const struct good_file files[] = {
        {"negative",
         MARKET "coordinate real general\n3 3 3\n3 1 -1.5\n1 3 1e300\n1 2 0\n",
         {1, 2, 0}},
        {"huge", MARKET "coordinate real symmetric\n3 3 1\n3 2 1e30\n", {0, 0, 2}},
        {"complex", MARKET "coordinate complex general\n3 3 1\n3 1 0 -2\n", {0, 1, 0}},
        {"hermitian",
         MARKET "array complex hermitian\n3 3\n1 0\n0 0\n0 2\n1 0\n3 0\n1 0\n",
         {0, 2, 2}},
        {"skew", MARKET "array real skew-symmetric\n3 3\n-1\n0\n4\n", {2, 0, 2}},
        {"dense", "2,-1,0\n-1,2,0.0\n0,-0.5,2\n", {2, 0, 1}},
    };
    const hiertopo_traffic_options pattern = {.size = sizeof pattern, .pattern = 1};
    hiertopo_graph *graph;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(files); i++) {
        const char *path = scratch_file(files[i].name, files[i].text);

        assert_fails(hiertopo_traffic_read(path, NULL, &graph), HIERTOPO_ERR_FILE, "--pattern");
        assert_success(hiertopo_traffic_read(path, &pattern, &graph));
        for (int pair = 0; pair < 3; pair++)
            if (traffic_between(graph, pair / 2, pair ? 2 : 1) != files[i].pairs[pair])
                stop_test("%s: pair %d", files[i].name, pair);
        hiertopo_graph_free(graph);
    }
    assert_fails(hiertopo_traffic_read(scratch_file("graph", "2 1\n2\n1\n"), &pattern, &graph),
                 HIERTOPO_ERR_OPTION, "is for matrices");
}

/* Rank 0 sends 5 to rank 1, and gets 2 back. */
static void directions_and_messages_reach_the_graph(void **state)
{
    static const struct {
        const char *text;
        int64_t messages[2];
    } cases[] = {
        {"0,5\n2,0\n", {0}},
        {"dst,src,messages,bytes\n1,0,3,5\n0,1,1,2\n", {3, 1}},
        {GENERAL "2 2 2\n1 2 5\n2 1 2\n", {0}},
        {GENERAL "% hiertopo recording, version 2\nranks 2\nsend 0 1 5 3\nsend 1 0 2 1\nend",
         {3, 1}},
        {"# POINT TO POINT\nE\t0\t1\t5 bytes\t3 msgs sent\nR\t0\t1\t2 bytes\t1 msgs sent\n"
         "D\tMPI_COMM_WORLD\tprocs: 0,1\nD\tMPI_COMM_WORLD\tprocs: 0,1\n",
         {3, 1}},
    };
    hiertopo_graph *graph;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_success(parse(cases[i].text, HT_INPUT_AUTO, &graph));
        assert_memory_equal(graph->sent, ((int64_t[]){5, 2}), 2 * sizeof(int64_t));
        if (cases[i].messages[0])
            assert_memory_equal(graph->messages, cases[i].messages, 2 * sizeof(int64_t));
        hiertopo_graph_free(graph);
    }
    assert_success(parse("2 1 1\n2 7\n1 7\n", HT_INPUT_AUTO, &graph));
    assert_null(graph->sent);
    hiertopo_graph_free(graph);
}

static void the_public_call_checks_its_arguments(void **state)
{
    const char *path = scratch_file("one_line", "0 2 2 0 000 1 1 1 0\n");
    hiertopo_traffic_options options = {.format = "Scotch"};
    hiertopo_graph *graph;
    (void)state;

    assert_fails(hiertopo_traffic_read(NULL, NULL, &graph), HIERTOPO_ERR_ARG, "NULL");
    assert_fails(hiertopo_traffic_read(path, &options, &graph), HIERTOPO_ERR_ARG, "size");
    options.size = sizeof options;
    assert_success(hiertopo_traffic_read(path, &options, &graph));
    assert_int_equal(hiertopo_graph_vertex_count(graph), 2);
    hiertopo_graph_free(graph);
    options.format = "chaco";
    assert_fails(hiertopo_traffic_read(path, &options, &graph), HIERTOPO_ERR_OPTION, "'chaco'");
    assert_null(graph);
}

static void the_picture_is_in_the_units_of_the_file(void **state)
{
    const char *path = scratch_file("halves", "0,0,2.5,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n");
    const int mapping[] = {0, 2, 1, 3};
    const int64_t *weights;
    hiertopo_graph *graph;
    hiertopo_slots *slots;
    char *svg;
    (void)state;

    assert_success(hiertopo_traffic_read(path, NULL, &graph));
    assert_success(hiertopo_slots_create(4, 1, (int64_t[]){1}, (int[]){0, 0, 1, 1}, &slots));

    const double scale = hiertopo_traffic_scale(graph);
    assert_int_equal(hiertopo_graph_neighbors(graph, 0, NULL, &weights), 1);
    assert_true((double)weights[0] == 2.5 * scale && hiertopo_traffic_scale(NULL) == 1);

    assert_success(hiertopo_traffic_draw(graph, slots, mapping, "a<b", scale, &svg));
    assert_non_null(strstr(svg, "<title>a&lt;b: 4 ranks on 2 groups</title>"));
    assert_non_null(strstr(svg, "Before</tspan>: 2.5 between groups, 100%"));
    assert_non_null(strstr(svg, "After</tspan>: 0 between groups, 0%"));
    free(svg);

    assert_fails(hiertopo_traffic_draw(graph, slots, NULL, NULL, 1, &svg), HIERTOPO_ERR_ARG,
                 "NULL");
    assert_fails(hiertopo_traffic_draw(graph, slots, mapping, NULL, 0, &svg), HIERTOPO_ERR_ARG,
                 "scale 0");
    assert_int_equal(hiertopo_traffic_draw(graph, slots, (int[]){0, 0, 1, 2}, NULL, 1, &svg),
                     HIERTOPO_ERR_ARG);
    assert_null(svg);
    hiertopo_slots_free(slots);
    hiertopo_graph_free(graph);
}

static void monitoring_files_are_read_as_a_set(void **state)
{
    hiertopo_graph *graph;
    char path[1024];
    (void)state;

    scratch_file("run.0.prof", "# POINT TO POINT\nE\t0\t1\t5 bytes\t1 msgs sent\n" WORLD_OF_3);
    snprintf(path, sizeof path, "%s", scratch_file("run.1.prof", WORLD_OF_3));
    assert_fails(ht_graph_read(path, HT_INPUT_AUTO, false, &graph), HIERTOPO_ERR_FILE,
                 "run.2.prof");
    scratch_file("run.2.prof", "");
    assert_fails(ht_graph_read(path, HT_INPUT_AUTO, false, &graph), HIERTOPO_ERR_FILE,
                 "ends before");
    scratch_file("run.2.prof", "D\tMPI_COMM_WORLD\tprocs: 0,1,2,3\n");
    assert_fails(ht_graph_read(path, HT_INPUT_AUTO, false, &graph), HIERTOPO_ERR_FILE, "two runs");

    scratch_file("run.2.prof", "I\t2\t1\t7 bytes\t1 msgs sent\n" WORLD_OF_3);
    scratch_file("run.3.prof", "E\t3\t0\t9 bytes\t1 msgs sent\n"); /* of an older run */

    /* By one of the files, by their prefix, and by their folder. */
    static const char *const cuts[] = {"", ".1.prof", "/run"};
    for (size_t i = 0; i < HT_COUNT(cuts); i++) {
        path[strlen(path) - strlen(cuts[i])] = '\0';
        assert_success(ht_graph_read(path, HT_INPUT_AUTO, false, &graph));
        assert_int_equal(hiertopo_graph_vertex_count(graph), 3);
        assert_int_equal(traffic_between(graph, 0, 1), 5);
        assert_int_equal(traffic_between(graph, 1, 2), 7);
        hiertopo_graph_free(graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_its_traffic),
        cmocka_unit_test(so_it_does_when_saved_on_windows),
        cmocka_unit_test(a_bad_file_names_its_fault),
        cmocka_unit_test(a_named_format_settles_what_could_be_two),
        cmocka_unit_test(a_version_1_recording_stays_readable),
        cmocka_unit_test(so_does_one_that_release_1_0_wrote),
        cmocka_unit_test(values_that_are_no_traffic_need_the_pattern),
        cmocka_unit_test(directions_and_messages_reach_the_graph),
        cmocka_unit_test(the_public_call_checks_its_arguments),
        cmocka_unit_test(the_picture_is_in_the_units_of_the_file),
        cmocka_unit_test(monitoring_files_are_read_as_a_set),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
