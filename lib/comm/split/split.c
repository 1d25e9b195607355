#include <hiertopo/split.h>

#include "base/alloc.h"
#include "base/floats.h"
#include "base/log.h"
#include "comm/info.h"
#include "comm/split/color.h"

static _Thread_local char why_null[2 * HT_HINT_NAME_SIZE];

const char *hiertopo_split_why_null(void)
{
    return why_null;
}

/* Adds what one of MPI's own keys says to *hint. */
static int take_key(MPI_Info info, const char *key, const char *prefix, struct ht_hint *hint)
{
    struct ht_hint found;
    char names[2][HT_HINT_NAME_SIZE];
    HT_AUTO_FREE char *value = NULL;
    HT_AUTO_FREE char *text = NULL;

    HT_TRY(ht_info_get(info, key, &value));
    if (!value)
        return HIERTOPO_SUCCESS;

    HT_TRY(ht_format(&text, "%s%s", prefix, value));
    if (ht_hint_parse(text, &found) != HIERTOPO_SUCCESS)
        return ht_fail(HIERTOPO_ERR_HINT, "info key %s: %s", key, hiertopo_last_error());
    if (hint->rule != HT_RULE_NONE && !ht_hint_equal(hint, &found))
        return ht_fail(HIERTOPO_ERR_HINT, "info key %s gives the hint '%s', but another gives '%s'",
                       key, ht_hint_name(&found, names[0], HT_HINT_NAME_SIZE),
                       ht_hint_name(hint, names[1], HT_HINT_NAME_SIZE));
    *hint = found;
    return HIERTOPO_SUCCESS;
}

static int hint_from_info(MPI_Info info, struct ht_hint *hint)
{
    static const struct {
        const char *key;
        const char *prefix;
    } keys[] = {
        {"shmem_topo", ""},
        {"network_topo", ""},
        {"mpi_hw_resource_type", ""},
        {"nbhd_common_dirname", "filesystem:"},
    };

    for (size_t i = 0; i < HT_COUNT(keys); i++)
        HT_TRY(take_key(info, keys[i].key, keys[i].prefix, hint));
    return HIERTOPO_SUCCESS;
}

/* One call's arguments. */
struct call {
    struct ht_hint hint;
    bool is_left_out;
    int key;
    MPI_Info info;
    bool any_info; /* on any rank */
    MPI_Comm *newcomm;
};

/* Collective; agreed. `status` is this rank's so far. */
static int make_group(const struct ht_comm *comm, int status, int color, const struct call *call)
{
    bool is_in = status == HIERTOPO_SUCCESS && color != HIERTOPO_NONE;
    int code = MPI_Comm_split(comm->user, is_in ? color : MPI_UNDEFINED, call->key, call->newcomm);

    if (code != MPI_SUCCESS) {
        *call->newcomm = MPI_COMM_NULL;
        status = ht_mpi_status(code);
    } else if (is_in && call->any_info) {
        status = ht_info_pass_on(call->info, call->newcomm);
    }
    status = ht_agree(comm, status);
    if (status != HIERTOPO_SUCCESS)
        ht_comm_release(call->newcomm);
    return status;
}

/* Collective; agreed. */
static int find_group(const struct ht_comm *comm, const struct call *call,
                      struct ht_verdict *verdict)
{
    struct ht_survey survey;

    int status = ht_survey_open(comm, ht_hint_survey_flags(&call->hint), &survey);
    if (status == HIERTOPO_SUCCESS) {
        status = ht_hint_color(&survey, &call->hint, call->is_left_out, verdict);
        status = make_group(comm, status, verdict->color, call);
    }
    ht_survey_close(&survey);
    return status;
}

static int read_arguments(const char *text, MPI_Info hint_info, struct call *call)
{
    if (!call->newcomm)
        return ht_fail(HIERTOPO_ERR_ARG, "newcomm is NULL");
    HT_TRY(ht_hint_parse(text, &call->hint));
    return hint_from_info(hint_info, &call->hint);
}

/* Collective; agreed. */
static int agree_on_call(const struct ht_comm *comm, int status, struct call *call)
{
    struct ht_argument arguments[] = {ht_hint_argument(&call->hint),
                                      {.is_absent = call->info == MPI_INFO_NULL}};

    call->is_left_out = call->hint.rule == HT_RULE_NONE;
    HT_TRY(ht_agree_on_arguments(comm, status, arguments, HT_COUNT(arguments)));
    call->any_info = !arguments[1].is_absent;
    return HIERTOPO_SUCCESS;
}

static void explain(const struct ht_hint *hint, const struct ht_verdict *verdict)
{
    char name[HT_HINT_NAME_SIZE];

    ht_hint_name(hint, name, sizeof name);
    if (verdict->why == HT_WHY_LEFT_OUT)
        snprintf(why_null, sizeof why_null, "%s", ht_why_text(verdict->why));
    else if (verdict->why)
        snprintf(why_null, sizeof why_null, "hint '%s': %s", name, ht_why_text(verdict->why));

    if (verdict->why)
        ht_log("split gives null: %s", why_null);
    else
        ht_log("split by '%s' gives the group of rank %d", name, verdict->color);
}

/* Collective; agreed. */
static int split_opened(const struct ht_comm *comm, int status, struct call *call)
{
    struct ht_verdict verdict;

    HT_TRY(agree_on_call(comm, status, call));
    HT_TRY(find_group(comm, call, &verdict));
    explain(&call->hint, &verdict);
    return HIERTOPO_SUCCESS;
}

static int split(MPI_Comm user, const char *text, MPI_Info hint_info, int key, MPI_Info info,
                 MPI_Comm *newcomm)
{
    HT_SHIELD_FLOATS();
    struct call call = {.key = key, .info = info, .newcomm = newcomm};
    struct ht_comm comm;

    if (newcomm)
        *newcomm = MPI_COMM_NULL;
    why_null[0] = '\0';

    int status = ht_comm_open(user, info, &comm);
    if (status == HIERTOPO_SUCCESS)
        status = split_opened(&comm, read_arguments(text, hint_info, &call), &call);
    ht_comm_close(&comm);
    return status;
}

int hiertopo_split_by_hint(MPI_Comm comm, const char *hint, int key, MPI_Info info,
                           MPI_Comm *newcomm)
{
    return split(comm, hint, MPI_INFO_NULL, key, info, newcomm);
}

int hiertopo_split_by_info(MPI_Comm comm, int key, MPI_Info info, MPI_Comm *newcomm)
{
    return split(comm, NULL, info, key, info, newcomm);
}
