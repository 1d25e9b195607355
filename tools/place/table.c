#include "place/table.h"

#include "base/alloc.h"
#include "base/output.h"
#include "cli/text.h"
#include "launch/place/bound.h"
#include "launch/place/nics.h"

#include <string.h>
#include <unistd.h>

static const struct ht_table_row heading = {{"rank", "cores", "processors", "NUMA", "GPU", "NIC"},
                                            "variables"};

static void print_devices(const struct ht_rank_setting *setting, FILE *file)
{
    const struct ht_device *devices = setting->placing->host.node->devices;
    const struct ht_place *place = &setting->placing->host.processes[setting->rank].place;
    char nics[HT_NIC_LIST_SIZE];

    if (place->gpu == HT_ABSENT)
        fputc('-', file);
    else
        fprintf(file, "%d (%s)", devices[place->gpu].number, devices[place->gpu].bus_id);
    fputc('\0', file);
    if (place->nic == HT_ABSENT)
        fputc('-', file);
    else if (*ht_list_rank_nics(setting->placing, setting->rank, false, nics))
        ht_print_plain(file, nics);
    else
        fputs(devices[place->nic].bus_id, file);
    fputc('\0', file);
}

/* With a NUL after each. */
static void print_cells(const struct ht_rank_setting *setting, const struct ht_variables *variables,
                        FILE *file)
{
    const struct ht_node *node = setting->placing->host.node;
    const struct ht_process *process = &setting->placing->host.processes[setting->rank];
    struct ht_cpuset numa_nodes;

    fprintf(file, "%d%c%d%c", setting->rank, '\0', ht_count_cores(node, &process->cpus), '\0');
    ht_cpuset_print(&process->cpus, file);
    fputc('\0', file);
    ht_numa_nodes_of(node, &process->cpus, &numa_nodes);
    ht_cpuset_print(&numa_nodes, file);
    fputc('\0', file);
    print_devices(setting, file);
    for (int i = 0; i < variables->count; i++) {
        fprintf(file, "%s%s=", i ? " " : "", variables->items[i].name);
        ht_print_plain(file, variables->items[i].value);
    }
}

int ht_table_fill(const struct ht_rank_setting *setting, const struct ht_variables *variables,
                  struct ht_table_row *row)
{
    struct ht_memory_file buffer;

    HT_TRY(ht_memory_file_open(&buffer));
    print_cells(setting, variables, buffer.file);

    int status = ht_memory_file_close(&buffer, HIERTOPO_SUCCESS);
    const char *cell = buffer.text;
    if (status == HIERTOPO_SUCCESS) {
        for (size_t i = 0; i < HT_COUNT(row->cells); i++, cell += strlen(cell) + 1)
            snprintf(row->cells[i], sizeof row->cells[i], "%s", cell);
        snprintf(row->variables, sizeof row->variables, "%s", cell);
    }
    free(buffer.text);
    return status;
}

int ht_table_print(const struct ht_table_row rows[], int count, int local_size, FILE *file)
{
    int widths[HT_COUNT(heading.cells)] = {0};
    char host[256] = "";
    struct ht_memory_file buffer;

    for (int r = -1; r < count; r++)
        for (size_t i = 0; i < HT_COUNT(widths); i++)
            if ((int)strlen((r < 0 ? &heading : &rows[r])->cells[i]) > widths[i])
                widths[i] = (int)strlen((r < 0 ? &heading : &rows[r])->cells[i]);
    gethostname(host, sizeof host - 1);
    HT_TRY(ht_memory_file_open(&buffer));
    fprintf(buffer.file, "%d rank%s on %s\n", local_size, ht_plural(local_size), host);
    for (int r = -1; r < count; r++) {
        const struct ht_table_row *row = r < 0 ? &heading : &rows[r];

        for (size_t i = 0; i < HT_COUNT(widths); i++)
            fprintf(buffer.file, "%-*s  ", widths[i], row->cells[i]);
        fprintf(buffer.file, "%s\n", row->variables);
    }

    int status = ht_memory_file_close(&buffer, HIERTOPO_SUCCESS);
    if (status == HIERTOPO_SUCCESS) {
        fwrite(buffer.text, 1, buffer.size, file);
        fflush(file); /* the program may follow */
    }
    free(buffer.text);
    return status;
}
