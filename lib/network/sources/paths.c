/* Each rank's own HIERTOPO_NETWORK_PATH, such as spine2/leaf7. A switch is named by its whole path,
 * so that spine1/leaf1 and spine2/leaf1 differ. */
#include "base/log.h"
#include "base/words.h"
#include "network/sources/sources.h"

#include <string.h>
#include <strings.h>

/* Starts the name of an NVLink domain. */
#define DOMAIN_MARK "nvlink:"

/* Returns how many names the path has, up to one too many. */
static int split_path(char *path, char *names[HT_MAX_SWITCH_LEVELS + 1])
{
    int count = 0;

    for (char *name; count <= HT_MAX_SWITCH_LEVELS && (name = ht_next_word(&path, "/"));) {
        names[count] = ht_trim(name);
        count += *names[count] != '\0';
    }
    return count;
}

static int attach_rank(const struct ht_network_query *query, int rank, struct ht_network *network)
{
    char text[HT_MAX_PATH_LENGTH + 1];
    char whole[sizeof text];
    char *names[HT_MAX_SWITCH_LEVELS + 1];
    char *end = whole;
    int *at = &network->endpoints[rank].leaf;

    size_t length = (size_t)snprintf(text, sizeof text, "%s", query->paths[rank]);
    int count = split_path(text, names);
    if (length > HT_MAX_PATH_LENGTH || count > HT_MAX_SWITCH_LEVELS)
        return ht_fail(HIERTOPO_ERR_LIMIT,
                       HT_PATH_VARIABLE " of rank %d is past the limit of %d levels or %d "
                                        "characters: \"%.80s\"",
                       rank, HT_MAX_SWITCH_LEVELS, HT_MAX_PATH_LENGTH, query->paths[rank]);
    if (count == 0)
        return ht_network_isolate(network, query, rank, query->host_of[rank]);

    *at = HT_TOP;
    for (int i = 0; i < count; i++) {
        end = stpcpy(stpcpy(end, i ? "/" : ""), names[i]);
        HT_TRY(ht_network_descend(network, 0, whole, at));
        network->switches[*at].is_domain = !strncasecmp(names[i], DOMAIN_MARK, strlen(DOMAIN_MARK));
        if (network->switches[*at].level < count - 1 - i)
            network->switches[*at].level = count - 1 - i;
    }
    return HIERTOPO_SUCCESS;
}

int ht_read_paths(const struct ht_network_query *query, struct ht_network *network)
{
    int placed = 0;

    for (int rank = 0; query->paths && rank < query->size; rank++)
        placed += query->paths[rank][strspn(query->paths[rank], "/" HT_BLANKS)] != '\0';
    if (placed == 0)
        return HIERTOPO_SUCCESS;

    ht_log("network: " HT_PATH_VARIABLE " places %d of %d ranks", placed, query->size);
    HT_TRY(ht_network_add_endpoints(network, query, true));
    for (int rank = 0; rank < query->size; rank++)
        HT_TRY(attach_rank(query, rank, network));
    return HIERTOPO_SUCCESS;
}
