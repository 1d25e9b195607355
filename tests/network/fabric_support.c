#include "fabric_support.h"

#include "base/alloc.h"
#include "machine/network/hostlist.h"

#include <stdio.h>
#include <string.h>

#define PICTURE_SIZE 1024

int locate_stations(const char *path, int count, const struct ht_station stations[],
                    struct ht_fabric *fabric)
{
    int *ranks;

    assert_success(HT_ALLOC(ranks, count));
    for (int i = 0; i < count; i++)
        ranks[i] = i;

    struct ht_fabric_query query = {count, stations, count, ranks, ranks};
    int status = ht_fabric_locate(path, &query, fabric);
    free(ranks);
    return status;
}

int locate(const char *path, const char *hosts, struct ht_fabric *fabric)
{
    struct ht_hostlist list;
    struct ht_station *stations;

    assert_success(ht_hostlist_expand(hosts, &list));
    assert_success(HT_ALLOC(stations, list.count));
    for (int i = 0; i < list.count; i++)
        stations[i] = (struct ht_station){list.names[i], "", ""};

    int status = locate_stations(path, list.count, stations, fabric);
    free(stations);
    ht_hostlist_free(&list);
    return status;
}

/* Writes `words` words of `length` marks; a mark is `first` plus a value. */
static void draw(char *picture, const int values[], int words, int word_stride, int length,
                 int mark_stride, char first)
{
    assert_true(words * (length + 1) < PICTURE_SIZE);
    for (int word = 0; word < words && length > 0; word++) {
        if (word > 0)
            *picture++ = ' ';
        for (int i = 0; i < length; i++)
            *picture++ = (char)(first + values[word * word_stride + i * mark_stride]);
    }
    *picture = '\0';
}

void check_fabric(const char *what, struct ht_fabric *fabric, const char *switches,
                  const char *coordinates)
{
    int rows = fabric->row_count;
    int levels = fabric->switch_levels;
    int dimensions = fabric->dimension_count;
    char groups[PICTURE_SIZE];
    char places[PICTURE_SIZE];

    for (int row = 0; row < rows; row++) {
        assert_int_equal(fabric->row_of[row], row);
        for (int level = 0; level < levels; level++)
            assert_int_equal(fabric->ids[row * fabric->level_count + levels - 1 - level],
                             fabric->switches[row * levels + level]);
    }
    draw(groups, fabric->switches, levels, 1, rows, levels, 'A');
    draw(places, fabric->coordinates, rows, dimensions, dimensions, 1, '0');
    ht_fabric_free(fabric);
    if (strcmp(groups, switches) != 0 || strcmp(places, coordinates ? coordinates : "") != 0)
        fail_msg("%s\ngives switches \"%s\" and coordinates \"%s\"", what, groups, places);
}

void check_readable(const struct readable cases[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct ht_fabric fabric;

        if (locate(scratch_file("net", cases[i].text), cases[i].hosts, &fabric) != HIERTOPO_SUCCESS)
            stop_test("%s\ngives %s", cases[i].text, hiertopo_last_error());
        check_fabric(cases[i].text, &fabric, cases[i].switches, cases[i].coordinates);
    }
}

void check_refusable(const struct refusable cases[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct ht_fabric fabric;
        char message[PICTURE_SIZE];

        snprintf(message, sizeof message, "/net%s", cases[i].message);
        check_failure(cases[i].text,
                      locate(scratch_file("net", cases[i].text), cases[i].hosts, &fabric),
                      cases[i].status, message);
        assert_null(fabric.row_of);
    }
}

int count_groups(const struct ht_fabric *fabric, int size, int level)
{
    bool *seen;
    int count = 0;

    assert_success(HT_ALLOC(seen, size));
    for (int process = 0; process < size; process++) {
        int id = fabric->switches[fabric->row_of[process] * fabric->switch_levels + level];

        assert_in_range(id, 0, size - 1);
        count += !seen[id];
        seen[id] = true;
    }
    free(seen);
    return count;
}
