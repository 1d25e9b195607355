#include "model/links/torus.h"

#include "base/alloc.h"
#include "base/integers.h"

#include <limits.h>
#include <stdio.h>

/* Limits the memory for the links' loads. */
#define MOST_LINKS (1 << 22)

static void find_stops(struct ht_torus *torus, int d, const struct ht_torus_address addresses[],
                       struct ht_torus_point points[])
{
    struct ht_torus_axis *axis = &torus->axes[d];
    int *stops = torus->stops + torus->stop_count;

    *axis = (struct ht_torus_axis){addresses[0].lengths[d], .first_stop = torus->stop_count};
    for (int host = 0; host < torus->host_count; host++)
        stops[host] = addresses[host].coordinates[d];
    qsort(stops, (size_t)torus->host_count, sizeof *stops, ht_compare_ints);
    for (int i = 0; i < torus->host_count; i++)
        if (i == 0 || stops[i] != stops[i - 1])
            stops[axis->stop_count++] = stops[i];
    torus->stop_count += axis->stop_count;

    for (int host = 0; host < torus->host_count; host++) {
        const int *stop = bsearch(&addresses[host].coordinates[d], stops, (size_t)axis->stop_count,
                                  sizeof *stops, ht_compare_ints);
        points[host].stops[d] = (int)(stop - torus->stops);
    }
}

static void number_links(struct ht_torus *torus, struct ht_torus_point points[])
{
    double count = torus->dimension_count;

    for (int d = 0; d < torus->dimension_count; d++)
        count *= torus->axes[d].stop_count;
    if (count > MOST_LINKS || torus->first_link + count > INT_MAX / 2 ||
        torus->stop_count > HT_MAX_TORUS_STOPS)
        return;

    torus->link_count = torus->dimension_count;
    for (int d = 0; d < torus->dimension_count; d++) {
        torus->axes[d].stride = torus->link_count;
        torus->link_count *= torus->axes[d].stop_count;
    }
    for (int host = 0; host < torus->host_count; host++) {
        points[host].link = torus->first_link;
        for (int d = 0; d < torus->dimension_count; d++)
            points[host].link +=
                (points[host].stops[d] - torus->axes[d].first_stop) * torus->axes[d].stride;
    }
}

int ht_torus_fit(struct ht_torus *torus, const struct ht_torus_address addresses[],
                 struct ht_torus_point points[])
{
    addresses += torus->first_host;
    points += torus->first_host;
    while (torus->dimension_count < HT_MAX_TORUS_DIMENSIONS &&
           addresses[0].lengths[torus->dimension_count] > 0)
        torus->dimension_count++;
    if (torus->dimension_count == 0)
        return HIERTOPO_SUCCESS;

    HT_TRY(HT_ALLOC(torus->stops, (size_t)torus->host_count * (size_t)torus->dimension_count));
    for (int d = 0; d < torus->dimension_count; d++)
        find_stops(torus, d, addresses, points);
    for (int host = 0; host < torus->host_count; host++)
        points[host].torus = torus;
    number_links(torus, points);
    return HIERTOPO_SUCCESS;
}

void ht_torus_link_name(const struct ht_torus *torus, int link, char *name, size_t size)
{
    char from[HT_MAX_TORUS_DIMENSIONS * sizeof ",2147483647"];
    int length = 0;

    link -= torus->first_link;
    for (int d = 0; d < torus->dimension_count; d++) {
        const struct ht_torus_axis *axis = &torus->axes[d];

        length += sprintf(from + length, "%s%d", d ? "," : "",
                          torus->stops[axis->first_stop + link / axis->stride % axis->stop_count]);
    }
    snprintf(name, size, "torus link from %s along dimension %d", from,
             link % torus->dimension_count);
}
