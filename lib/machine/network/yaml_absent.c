#include "machine/network/topology_yaml.h"

int ht_yaml_read(const struct ht_reader *reader, struct ht_topology *topology)
{
    (void)topology;
    return ht_fail(HIERTOPO_ERR_FILE,
                   "%s is YAML, but hiertopo was built without libyaml: rebuild it with "
                   "-Dyaml=enabled, or give it the output of `scontrol show topology`",
                   reader->name);
}
