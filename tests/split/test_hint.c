/* Reading hints. The argument is the path of the page that documents them. */
#include "support/support.h"

#include "base/reader.h"
#include "machine/hints/hint.h"
#include "machine/hints/table.h"

#include <string.h>

static void spellings_give_one_hint(void **state)
{
    static const char *const cases[][7] = {
        {"machine", "node", "HOST", "hwloc://Machine", "mpi_shared_memory"},
        {"socket", "Package", " \tsocket\r\n", "hwloc://Package", "HWLOC://package"},
        {"numa", "NUMANode", "hwloc://NUMANode"},
        {"pu", "hwthread", "hwloc://PU"},
        {"l2cache", "L2", "l2dcache", "l2ucache", "hwloc://L2Cache"},
        {"l1icache", "hwloc://L1iCache"},
        {"gpu", "GPU"},
        {"gpu:3", "gpu3", "GPU : 3", "gpu:03"},
        {"pci", " PCI "},
        {"pci:0000:3b:00.0", "pci:3B:00.0", "PCI:00000000:3B:00.0"},
        {"pci:10000:01:1f.7"},
        {"mlx5_0", "MLX5_0", "device:mlx5_0"},
        {"enp5p1s0f0", "enP5p1s0f0"},
        {"ib"},
        {"hfi"},
        {"hsi"},
        {"hsn0"},
        {"eth"},
        {"en"},
        {"eth99"},
        {"device:socket"},
        {"switch_level:1", "network", "Switch_Level: 1"},
        {"switch_level:2"},
        {"torus_dimension:0"},
        {"subcomm_min_size:5000000000"},
        {"min_mem_size:1610612736", "min_mem_size:1536M", "min_mem_size:1572864k"},
        {"min_mem_size:1099511627776", "min_mem_size:1T", "min_mem_size:1024 GiB"},
        {"filesystem:/Tmp/a b:c", "nbhd_common_dirname:/Tmp/a b:c", "FileSystem: /Tmp/a b:c// "},
        {"filesystem:/"},
    };
    struct ht_hint previous = {0};
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_hint first;
        struct ht_hint other;
        char name[64];

        assert_success(ht_hint_parse(cases[i][0], &first));
        assert_false(ht_hint_equal(&first, &previous));
        for (const char *const *spelling = cases[i]; *spelling; spelling++) {
            assert_success(ht_hint_parse(*spelling, &other));
            assert_string_equal(ht_hint_name(&other, name, sizeof name), cases[i][0]);
            assert_true(ht_hint_equal(&first, &other));
        }
        previous = first;
    }
}

static void mistakes_are_explained(void **state)
{
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"sokcet", "hint 'sokcet': unknown name; the nearest is 'socket'"},
        {"socket0", "'socket'"},
        {"nmua", "'numa'"},
        {"l6cache", "cache'"},
        {"l4icache", "unknown name"},
        {"swich_level:2", "'switch_level'"},
        {"engine", "unknown name"},
        {"wlan0", "put 'device:' before its name"},
        {"gpus", "'gpu'"},
        {"hwloc://Pakage", "'package'"},
        {"hwloc://gpu", "unknown name"},
        {"hwloc://", "unknown name"},
        {"socket,core", "unknown name"},
        {"", "needs a name"},
        {"  ", "needs a name"},
        {":1", "needs a name"},
        {"socket:1", "'socket' takes no argument"},
        {"socket:", "takes no argument"},
        {"network:2", "takes no argument"},
        {"ib0:1", "takes no argument"},
        {"ib0,ib1", "not a device name"},
        {"switch_level", "'switch_level:N' is missing"},
        {"gpu:", "'gpu:N' is missing"},
        {"filesystem: ", "'filesystem:DIR' is missing"},
        {"switch_level:0", "'0' is not a whole number from 1"},
        {"torus_dimension:-1", "from 0"},
        {"gpu:1x", "'1x'"},
        {"subcomm_min_size:2.5", "'2.5'"},
        {"subcomm_min_size:99999999999999999999", "not a whole number"},
        {"min_mem_size:0", "not a size"},
        {"min_mem_size:G", "not a size"},
        {"min_mem_size:-1G", "not a size"},
        {"min_mem_size:1.5G", "1536M"},
        {"min_mem_size:4Q", "not a size"},
        {"min_mem_size:8388608T", "not a size"},
        {"min_mem_size:99999999999999999999999", "not a size"},
        {"pci:3b", "not a bus id"},
        {"pci:3b:00", "not a bus id"},
        {"pci:3b:00.8", "not a bus id"},
        {"pci:100:00.0", "not a bus id"},
        {"pci:0:0:3b:00.0", "not a bus id"},
    };
    struct ht_hint hint;
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++)
        check_failure(cases[i].text, ht_hint_parse(cases[i].text, &hint), HIERTOPO_ERR_HINT,
                      cases[i].message);
}

static void length_has_a_limit(void **state)
{
    char text[HT_HINT_SIZE + 1] = "filesystem:";
    struct ht_hint hint;
    (void)state;

    memset(text + strlen(text), 'x', HT_HINT_SIZE - strlen(text));
    assert_fails(ht_hint_parse(text, &hint), HIERTOPO_ERR_HINT, "longer than 4095");
    text[HT_HINT_SIZE - 1] = '\0';
    assert_success(ht_hint_parse(text, &hint));
    assert_string_equal(hint.text, strchr(text, 'x'));
}

static void the_manual_holds_the_table(void **state)
{
    struct ht_reader page;
    char table[8192] = "";
    FILE *file = fmemopen(table, sizeof table - 1, "w");

    assert_non_null(file);
    ht_hint_table_print(file);
    assert_int_equal(fclose(file), 0);
    assert_success(ht_reader_open(&page, *state));
    if (!strstr(page.rest, table))
        fail_msg("%s lacks what 'hiertopo split --list' prints", page.name);
    ht_reader_close(&page);
}

int main(int argc, char *argv[])
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_one_hint),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(length_has_a_limit),
        cmocka_unit_test_prestate(the_manual_holds_the_table, argv[argc - 1]),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
