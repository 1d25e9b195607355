#include "traffic/parsers.h"
#include "traffic/recording.h"
#include "traffic/recording_lines.h"

#include <inttypes.h>
#include <string.h>

/* With the banner of version 1, release 1.0 gets as far as the version and refuses that. */
void ht_recording_write_start(int rank_count, FILE *file)
{
    fprintf(file, "%s matrix coordinate integer general\n%% " HT_RECORDING_MARK " %d\nranks %d\n",
            HT_MARKET_BANNER, HT_RECORDING_VERSION, rank_count);
}

static void write_file(const struct ht_named_file *embedded, FILE *file)
{
    fprintf(file, "file %s\n", embedded->name);
    for (const char *line = embedded->content.text; *(line += strspn(line, "\r\n"));) {
        size_t length = strcspn(line, "\r\n");

        fprintf(file, "|%.*s\n", (int)length, line);
        line += length;
    }
}

static void write_range(struct ht_rank_range range, FILE *file)
{
    fprintf(file, " %d", range.first);
    if (range.count > 1)
        fprintf(file, "-%d", range.first + (range.count - 1) * range.stride);
    if (range.count > 1 && range.stride > 1)
        fprintf(file, ":%d", range.stride);
}

static struct ht_rank_range range_at(const int ranks[], int count)
{
    struct ht_rank_range range = {ranks[0], count > 1 ? ranks[1] - ranks[0] : 0, 1};

    while (range.stride > 0 && range.count < count &&
           ranks[range.count] - ranks[range.count - 1] == range.stride)
        range.count++;
    return range;
}

static void write_group(const struct ht_rank_group *group, FILE *file)
{
    fputs("group", file);
    for (int i = 0; i < group->size;) {
        struct ht_rank_range range = range_at(group->members + i, group->size - i);

        write_range(range, file);
        i += range.count;
    }
    fputc('\n', file);
    for (size_t c = 0; c < group->collective_count; c++) {
        const struct ht_collective *collective = &group->collectives[c];

        fprintf(file, "%s%s", collective->is_immediate ? "i" : "",
                ht_collectives[collective->kind].name);
        if (ht_collectives[collective->kind].has_root)
            fprintf(file, " %d", collective->root);
        fprintf(file, " %" PRId64 " %" PRId64 " %" PRId64 "\n", collective->bytes,
                collective->calls, collective->time);
    }
}

static void write_totals(const struct ht_phase *phase, FILE *file)
{
    for (const struct ht_rank_time *at = phase->times; at && at < phase->times + phase->time_count;
         at++)
        fprintf(file, "time %d %" PRId64 " %" PRId64 " %" PRId64 "\n", at->rank, at->in_mpi,
                at->in_all, at->in_io);
    for (const struct ht_call_total *at = phase->calls; at && at < phase->calls + phase->call_count;
         at++)
        fprintf(file, "call %s %" PRId64 " %" PRId64 " %" PRId64 "\n", at->name, at->bytes,
                at->calls, at->time);
    for (int size = 0; size < HT_SIZE_CLASSES; size++)
        if (phase->sizes[size].messages > 0)
            fprintf(file, "sizes %d %" PRId64 " %" PRId64 "\n", size, phase->sizes[size].bytes,
                    phase->sizes[size].messages);
}

static void write_phase(const struct ht_phase *phase, int number, FILE *file)
{
    fprintf(file, "phase %d%s\n", number, phase->is_marked ? " marked" : "");
    write_totals(phase, file);
    for (size_t f = 0; f < phase->flow_count; f++) {
        const struct ht_flow *flow = &phase->flows[f];

        fprintf(file, "send %d", flow->source);
        write_range((struct ht_rank_range){flow->first, flow->stride, flow->count}, file);
        fprintf(file, " %" PRId64 " %" PRId64 "\n", flow->volume.bytes, flow->volume.messages);
    }
    for (size_t g = 0; g < phase->group_count; g++)
        write_group(&phase->groups[g], file);
}

static void write_identity(const struct ht_identity *identity, FILE *file)
{
    if (identity->is_snapshot)
        fputs("snapshot\n", file);
    if (*identity->program)
        fprintf(file, "program %s %016" PRIx64 "\n", identity->program, identity->arguments);
    if (*identity->mpi)
        fprintf(file, "mpi %s\n", identity->mpi);
    if (identity->has_our_collectives)
        fputs("collectives hiertopo\n", file);
}

void ht_recording_write_part(const struct ht_traffic *part, FILE *file)
{
    write_identity(&part->identity, file);
    if (part->bcast_doubles)
        fputs("bcast_tree doubling\n", file);
    for (size_t i = 0; i < part->machine.count; i++)
        write_file(&part->machine.files[i], file);
    for (size_t i = 0; i < part->process_count; i++)
        fprintf(file, "process %d %d %d %" PRId64 "\n", part->processes[i].rank,
                part->processes[i].launched, part->processes[i].threads,
                part->processes[i].cpu_time);
    HT_EACH_PHASE (phase, part)
        write_phase(phase, (int)(phase - part->phases), file);
}

void ht_recording_write_end(FILE *file)
{
    fputs("end\n", file);
}
