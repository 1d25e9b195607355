#include "nodes.h"

#include "support/support.h"

#include <stdio.h>
#include <string.h>

#define OBJECT(attributes, inside) "<object " attributes ">\n" inside "</object>\n"
#define HOST_BRIDGE(inside)                                                                        \
    OBJECT("type=\"Bridge\" bridge_type=\"0-1\" depth=\"0\" bridge_pci=\"0000:[00-ff]\"", inside)
#define PCI_ID(bus_id, class, vendor)                                                              \
    "pci_busid=\"0000:" bus_id "\" pci_type=\"" class " [" vendor ":0001] [0000:0000] 00\""
#define SWITCH(bus_id, inside)                                                                     \
    OBJECT("type=\"Bridge\" bridge_type=\"1-1\" depth=\"1\" bridge_pci=\"0000:[00-ff]\" " PCI_ID(  \
               bus_id, "0604", "10b5"),                                                            \
           inside)
#define PCI(bus_id, class, vendor, inside)                                                         \
    OBJECT("type=\"PCIDev\" " PCI_ID(bus_id, class, vendor), inside)
#define OS_DEVICE(name, type) OBJECT("type=\"OSDev\" name=\"" name "\" osdev_type=\"" type "\"", "")

#define SCREEN(name) OS_DEVICE(name, "1")
#define NET(name) OS_DEVICE(name, "2")
#define VERBS(name) OS_DEVICE(name, "3")
#define COMPUTE(name) OS_DEVICE(name, "5")
#define GPU(bus_id, inside) PCI(bus_id, "0302", "10de", inside)
#define INFINIBAND(bus_id, n) PCI(bus_id, "0207", "15b3", NET("ib" n) VERBS("mlx5_" n))
#define ETHERNET(bus_id, name) PCI(bus_id, "0200", "8086", NET(name))

#define MAX_PACKAGES 2

/* clang-format off */
static const struct node {
    const char *name;
    const char *cores[MAX_PACKAGES];   /* of each package: each core's number of threads */
    const char *devices[MAX_PACKAGES]; /* likewise */
    const char *stray;                 /* outside the PCI tree */
    const char *kinds;
} nodes[] = {
    {
        /* The second package comes first in PCI order. */
        .name = "@two-gpus-a-package",
        .cores = {"1111", "1111"},
        .devices = {
            HOST_BRIDGE(
                GPU("81:00.0", COMPUTE("cuda2") SCREEN("nvml2") SCREEN("card3"))
                GPU("82:00.0", "")
                PCI("83:00.0", "0300", "1a03", SCREEN("card0"))
                ETHERNET("84:00.0", "eth1")
                INFINIBAND("85:00.0", "1")),
            HOST_BRIDGE(
                GPU("01:00.0", COMPUTE("cuda0"))
                PCI("02:00.0", "1200", "1002", "")
                ETHERNET("03:00.0", "eth10")
                INFINIBAND("04:00.0", "0")),
        },
        .stray = COMPUTE("opencl0d0"),
    },
    {
        .name = "@two-nics",
        .cores = {"1111"},
        .devices = {HOST_BRIDGE(INFINIBAND("01:00.0", "0") INFINIBAND("01:00.1", "1"))},
    },
    {
        /* In PCI order the first GPU lies beside the second NIC. */
        .name = "@two-switches",
        .cores = {"1111"},
        .devices = {HOST_BRIDGE(
            SWITCH("00:01.0", GPU("01:00.0", "") INFINIBAND("12:00.0", "1"))
            SWITCH("00:02.0", GPU("02:00.0", "") INFINIBAND("11:00.0", "0")))},
    },
    {
        .name = "@far-nic",
        .cores = {"11", "11"},
        .devices = {HOST_BRIDGE(GPU("01:00.0", "") GPU("02:00.0", "") INFINIBAND("03:00.0", "0")),
                    HOST_BRIDGE(INFINIBAND("81:00.0", "1"))},
    },
    {
        .name = "@one-fabric-nic",
        .cores = {"11", "11"},
        .devices = {HOST_BRIDGE(ETHERNET("01:00.0", "eno1")),
                    HOST_BRIDGE(PCI("81:00.0", "0200", "17db", NET("hsi0")))},
    },
    {
        /* Graphics in the processor, a graphics card, a neural unit, Wi-Fi, and two Ethernets. */
        .name = "@workstation",
        .cores = {"11"},
        .devices = {HOST_BRIDGE(
            PCI("00:02.0", "0300", "8086", SCREEN("card0"))
            PCI("01:00.0", "0300", "10de", SCREEN("card1"))
            PCI("00:0b.0", "1200", "8086", "")
            PCI("02:00.0", "0280", "8086", NET("wlan0"))
            ETHERNET("03:00.0", "mgmt")
            PCI("04:00.0", "0200", "15b3", VERBS("mlx5_0")))},
    },
    {
        .name = "@hybrid",
        .cores = {"221111"},
        .kinds = "<cpukind cpuset=\"0x0000000f\" forced_efficiency=\"1\">\n"
                 "<info name=\"FrequencyMaxMHz\" value=\"5000\"/>\n</cpukind>\n"
                 "<cpukind cpuset=\"0x000000f0\" forced_efficiency=\"0\">\n"
                 "<info name=\"FrequencyMaxMHz\" value=\"3000\"/>\n</cpukind>\n",
    },
};
/* clang-format on */

static int threads_in(const char *cores)
{
    int count = 0;

    for (; cores && *cores; cores++)
        count += *cores - '0';
    return count;
}

static void open_object(FILE *file, const char *type, int index, int first, int count)
{
    unsigned mask = ((1U << count) - 1) << first;

    fprintf(file,
            "<object type=\"%s\" os_index=\"%d\" cpuset=\"0x%08x\" complete_cpuset=\"0x%08x\" "
            "nodeset=\"0x00000001\" complete_nodeset=\"0x00000001\">\n",
            type, index, mask, mask);
}

static void write_package(FILE *file, const struct node *node, int package, int *cpu)
{
    open_object(file, "Package", package, *cpu, threads_in(node->cores[package]));
    for (const char *core = node->cores[package]; *core; core++) {
        open_object(file, "Core", *cpu, *cpu, *core - '0');
        for (int thread = 0; thread < *core - '0'; thread++, ++*cpu) {
            open_object(file, "PU", *cpu, *cpu, 1);
            fputs("</object>\n", file);
        }
        fputs("</object>\n", file);
    }
    fprintf(file, "%s</object>\n", node->devices[package] ? node->devices[package] : "");
}

static const char *write_node(const struct node *node)
{
    const char *path = scratch_file(node->name, "");
    int threads = threads_in(node->cores[0]) + threads_in(node->cores[1]);
    FILE *file = fopen(path, "w");
    int cpu = 0;

    if (!file)
        stop_test("cannot write %s", path);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n", file);
    open_object(file, "Machine", 0, 0, threads);
    open_object(file, "NUMANode", 0, 0, threads);
    fputs("</object>\n", file);
    for (int package = 0; package < MAX_PACKAGES && node->cores[package]; package++)
        write_package(file, node, package, &cpu);
    fprintf(file, "%s</object>\n%s</topology>\n", node->stray ? node->stray : "",
            node->kinds ? node->kinds : "");
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *node_named(const char *name)
{
    if (*name != '@')
        return name;
    for (size_t i = 0; i < HT_COUNT(nodes); i++)
        if (strcmp(nodes[i].name, name) == 0)
            return write_node(&nodes[i]);
    stop_test("there is no node %s", name);
}
