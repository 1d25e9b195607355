#include "machine/devices/visible.h"

#include "base/status.h"
#include "base/words.h"
#include "machine/devices/drivers.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VALUE_SIZE (HT_MAX_GPUS * HT_SELECTOR_SIZE)

/* One runtime's GPUs, in its order. Each variable makes a shorter list of it. */
struct list {
    const struct ht_node *node;
    int count;
    struct ht_visible_gpu gpus[HT_MAX_GPUS]; /* `device` is HT_ABSENT for one that the node lacks */
    bool is_order_known;
    bool is_in_pci_order;
    const char *doubt; /* about the last variable */
    int entry_count;   /* of that variable */
};

static const struct ht_device *device_at(const struct list *list, int position)
{
    int device = list->gpus[position].device;

    return device == HT_ABSENT ? NULL : &list->node->devices[device];
}

static bool variable_is(const char *name, const char *value)
{
    return strcasecmp(ht_getenv_text(name), value) == 0;
}

static bool has_text(const char *name)
{
    return *ht_getenv_text(name);
}

static void append(struct list *list, int device, const char *uuid)
{
    if (list->count == HT_MAX_GPUS)
        return;
    list->gpus[list->count] = (struct ht_visible_gpu){.device = device};
    snprintf(list->gpus[list->count++].uuid, HT_UUID_SIZE, "%s", uuid);
}

static int find_partition(const struct ht_node *node, const struct ht_driver_gpu *gpu)
{
    for (int d = 0; d < node->device_count; d++)
        if (strcmp(node->devices[d].bus_id, gpu->bus_id) == 0 &&
            node->devices[d].partition == gpu->partition)
            return d;
    return HT_ABSENT;
}

/* False if the driver says nothing, or if the list is of another machine. */
static bool ask_driver(struct list *list, enum ht_driver driver)
{
    struct ht_driver_gpus listed;

    for (int i = 0; i < list->count; i++)
        if (!ht_device_is_present(device_at(list, i)))
            return false;
    ht_driver_list_gpus(driver, &listed);
    if (listed.count == 0)
        return false;
    list->count = 0;
    for (const struct ht_driver_gpu *gpu = listed.items; gpu < listed.items + listed.count; gpu++)
        if (gpu->is_allowed)
            append(list, find_partition(list->node, gpu), gpu->uuid);
    return true;
}

/* False unless all have a name such as cuda1. */
static bool sort_by_names(struct list *list)
{
    for (int i = 0; i < list->count; i++)
        if (device_at(list, i)->runtime_order == HT_ABSENT)
            return false;
    for (int i = 1; i < list->count; i++) {
        for (int at = i;
             at > 0 && device_at(list, at - 1)->runtime_order > device_at(list, at)->runtime_order;
             at--) {
            struct ht_visible_gpu later = list->gpus[at - 1];

            list->gpus[at - 1] = list->gpus[at];
            list->gpus[at] = later;
            list->is_in_pci_order = false;
        }
    }
    return true;
}

static bool are_alike(const struct list *list)
{
    for (int i = 1; i < list->count; i++)
        if (!device_at(list, i) || !device_at(list, 0) ||
            device_at(list, i)->model != device_at(list, 0)->model)
            return false;
    return true;
}

/* The runtimes of NVIDIA and Intel sort unlike GPUs by rules of their own, unless told not to. */
static void list_all(struct list *list, enum ht_driver driver, bool is_live, bool in_pci_order)
{
    for (int d = 0; d < list->node->device_count; d++)
        if (list->node->devices[d].driver == (int)driver)
            append(list, d, list->node->devices[d].uuid);

    bool from_driver = is_live && list->count > 0 && ask_driver(list, driver);
    list->is_in_pci_order = true;
    list->is_order_known = in_pci_order ||
                           (from_driver ? driver == HT_DRIVER_ROCM : sort_by_names(list)) ||
                           are_alike(list);
}

static void number_selectors(struct list *list)
{
    for (int i = 0; i < list->count; i++)
        if (list->is_order_known)
            snprintf(list->gpus[i].selector, HT_SELECTOR_SIZE, "%d", i);
        else
            memcpy(list->gpus[i].selector, list->gpus[i].uuid, HT_UUID_SIZE);
}

/* Any start of a UUID will do that is one GPU's alone. A MIG instance has a UUID of its own, which
 * only the runtime can place; in the older form, MIG-GPU-.../1/0, it names its GPU. */
static int find_uuid(struct list *list, const char *word)
{
    bool is_mig = strncmp(word, "MIG-", strlen("MIG-")) == 0;
    const char *uuid = is_mig ? word + strlen("MIG-") : word;
    int found = HT_ABSENT;
    int matches = 0;

    for (int i = 0; i < list->count; i++) {
        if (strncasecmp(list->gpus[i].uuid, uuid, strcspn(uuid, "/")) == 0 ||
            (is_mig && list->count == 1)) {
            found = i;
            matches++;
        }
    }
    if (matches != 1)
        list->doubt = is_mig ? "only CUDA knows which GPU holds a MIG instance"
                             : "a UUID in it is not known to be that of one GPU";
    return matches == 1 ? found : HT_ABSENT;
}

static int find_word(struct list *list, const char *word)
{
    int64_t number;

    if (ht_after("GPU-", word) || strncmp(word, "MIG-", strlen("MIG-")) == 0)
        return find_uuid(list, word);
    return ht_parse_integer(word, 0, list->count - 1, &number) ? (int)number : HT_ABSENT;
}

/* Numbers that may be in any order still name a certain set if they name all. */
static void keep(struct list *list, const struct ht_visible_gpu chosen[], int count, bool by_number)
{
    if (by_number && !list->is_order_known && count < list->count)
        list->doubt = "the GPUs are of several models, which the runtime may number in any order";
    list->is_order_known = list->is_order_known || !by_number;
    list->count = list->doubt ? 0 : count;
    memcpy(list->gpus, chosen, (size_t)list->count * sizeof *chosen);
}

/* CUDA and ROCm take a list's GPUs in its order, up to the first that is invalid or repeated. */
static void apply_list(struct list *list, char *value, bool as_selectors)
{
    struct ht_visible_gpu chosen[HT_MAX_GPUS];
    bool is_taken[HT_MAX_GPUS] = {false};
    bool by_number = false;
    int count = 0;

    for (char *word; (word = ht_next_word(&value, "," HT_BLANKS));) {
        int position = find_word(list, word);

        if (position == HT_ABSENT || is_taken[position])
            break;
        is_taken[position] = true;
        by_number = by_number || !strchr(word, '-');
        chosen[count] = list->gpus[position];
        if (as_selectors && (list->is_order_known || strchr(word, '-')))
            snprintf(chosen[count].selector, HT_SELECTOR_SIZE, "%s", word);
        count++;
    }
    keep(list, chosen, count, by_number);
}

static bool mask_has(const char *mask, const char *selector)
{
    for (const char *at = mask; (at = strstr(at, selector)); at++)
        if ((at == mask || strchr(", ", at[-1])) && strchr(", ", at[strlen(selector)]))
            return true;
    return false;
}

/* Level Zero numbers the tiles, or in its composite mode the cards, as in 1 or 1.0. A mask does not
 * change their order. A whole card is one GPU there, for which its first tile stands. */
static void apply_mask(struct list *list, const char *mask, bool is_composite)
{
    struct ht_visible_gpu chosen[HT_MAX_GPUS];
    int count = 0;

    for (int i = 0, card = -1; i < list->count; i++) {
        struct ht_visible_gpu *gpu = &chosen[count];
        int tile = is_composite && device_at(list, i) ? device_at(list, i)->partition : 0;

        card += tile == 0;
        *gpu = list->gpus[i];
        snprintf(gpu->selector, sizeof gpu->selector, "%d", card);
        if (!*mask || mask_has(mask, gpu->selector)) {
            count += tile == 0;
        } else if (is_composite) {
            snprintf(gpu->selector, sizeof gpu->selector, "%d.%d", card, tile);
            count += mask_has(mask, gpu->selector);
        }
    }
    if (*mask)
        keep(list, chosen, count, true);
    else
        memcpy(list->gpus, chosen, (size_t)(list->count = count) * sizeof *chosen);
}

static void note_doubt(struct list *list, const char *variable, struct ht_visible *visible)
{
    if (list->doubt && !*visible->doubt)
        snprintf(visible->doubt, sizeof visible->doubt,
                 "%s=%.90s cannot be tied to PCI devices: %s", variable, getenv(variable),
                 list->doubt);
    if (list->doubt)
        list->entry_count = ht_list_entry(ht_getenv_text(variable), 0, NULL);
}

static void follow(struct list *list, const char *variable, bool as_selectors,
                   struct ht_visible *visible)
{
    char value[VALUE_SIZE];

    if (!getenv(variable) || list->count == 0)
        return;
    snprintf(value, sizeof value, "%s", getenv(variable));
    apply_list(list, value, as_selectors);
    note_doubt(list, variable, visible);
}

/* Setting the order must not change what a number in the user's list means. */
static bool may_set_order(const struct list *list, const struct ht_runtime *runtime)
{
    return !getenv(runtime->order_variable) &&
           (!getenv(runtime->variable) || (list->is_order_known && list->is_in_pci_order));
}

/* Numbers them as they will be once the order is set. Device indices are in PCI order. */
static void select_in_pci_order(struct list *list)
{
    for (int i = 0; i < list->count; i++) {
        int before = 0;

        for (int other = 0; other < list->count; other++)
            before +=
                list->is_in_pci_order ? other < i : list->gpus[other].device < list->gpus[i].device;
        snprintf(list->gpus[i].selector, HT_SELECTOR_SIZE, "%d", before);
    }
}

static void read_cuda(struct list *list, bool is_live, struct ht_visible *visible)
{
    struct ht_runtime *runtime = &visible->runtimes[HT_DRIVER_CUDA];

    *runtime = (struct ht_runtime){"CUDA_VISIBLE_DEVICES", NULL, "CUDA_DEVICE_ORDER",
                                   "PCI_BUS_ID",           true, false};
    list_all(list, HT_DRIVER_CUDA, is_live, variable_is("CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
    if (may_set_order(list, runtime)) {
        select_in_pci_order(list);
    } else {
        runtime->order_variable = NULL;
        number_selectors(list);
    }
    follow(list, runtime->variable, true, visible);
}

static bool counts_from_zero(const struct list *list)
{
    int64_t number;

    for (int i = 0; i < list->count; i++)
        if (!ht_parse_integer(list->gpus[i].selector, i, i, &number))
            return false;
    return true;
}

/* HIP chooses among what ROCr leaves, by its own variable or else by CUDA's. Unless its gres.conf
 * names the vendor, Slurm sets ROCr's and CUDA's alike, and means ROCr's. */
static void read_rocm(struct list *list, bool is_live, struct ht_visible *visible)
{
    struct ht_runtime *runtime = &visible->runtimes[HT_DRIVER_ROCM];

    *runtime = (struct ht_runtime){.variable = "ROCR_VISIBLE_DEVICES", .follows_list = true};
    list_all(list, HT_DRIVER_ROCM, is_live, false);
    number_selectors(list);
    follow(list, runtime->variable, true, visible);
    if (has_text("HIP_VISIBLE_DEVICES")) {
        runtime->variable = "HIP_VISIBLE_DEVICES";
        follow(list, runtime->variable, true, visible);
    } else if (has_text("CUDA_VISIBLE_DEVICES")) {
        runtime->inner_variable = "CUDA_VISIBLE_DEVICES";
        runtime->is_repeated =
            variable_is(runtime->variable, ht_getenv_text(runtime->inner_variable)) &&
            !counts_from_zero(list);
        if (runtime->is_repeated)
            list->is_order_known = false;
        else
            follow(list, runtime->inner_variable, false, visible);
    }
}

static void read_level_zero(struct list *list, bool is_live, struct ht_visible *visible)
{
    struct ht_runtime *runtime = &visible->runtimes[HT_DRIVER_LEVEL_ZERO];
    const char *mask = ht_getenv_text("ZE_AFFINITY_MASK");

    *runtime = (struct ht_runtime){
        "ZE_AFFINITY_MASK", NULL, "ZE_ENABLE_PCI_ID_DEVICE_ORDER", "1", false, false};
    /* Without a mask, the selectors are for the order that is then set. */
    list_all(list, HT_DRIVER_LEVEL_ZERO, is_live,
             !*mask || variable_is(runtime->order_variable, "1"));
    if (!may_set_order(list, runtime))
        runtime->order_variable = NULL;
    /* Older drivers are composite unless told otherwise, and a mask such as 1.0 shows one. */
    apply_mask(list, mask,
               variable_is("ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE") ||
                   (!has_text("ZE_FLAT_DEVICE_HIERARCHY") && strchr(mask, '.')));
    note_doubt(list, runtime->variable, visible);
    if (!*mask && !variable_is("ZE_ENABLE_PCI_ID_DEVICE_ORDER", "1"))
        list->is_order_known = are_alike(list);
}

/* GPUs of other vendors have no variable that we know. */
static void read_others(struct list *list, bool is_live, struct ht_visible *visible)
{
    (void)is_live;
    (void)visible;
    for (int d = 0; d < list->node->device_count; d++)
        if (list->node->devices[d].kind == HT_DEVICE_GPU && !list->node->devices[d].driver)
            append(list, d, "");
}

/* Two tiles that a composite mask names are parts of one device. */
static bool continues_device(const struct list *list, int position)
{
    const char *selector = list->gpus[position].selector;
    const char *dot = strchr(selector, '.');

    return dot && position > 0 &&
           strncmp(selector, list->gpus[position - 1].selector, (size_t)(dot - selector) + 1) == 0;
}

static void publish(const struct list *list, struct ht_visible *visible)
{
    for (int i = 0, ordinal = -1; i < list->count; i++) {
        const struct ht_device *device = device_at(list, i);

        ordinal += !continues_device(list, i);
        if (!device || device->kind != HT_DEVICE_GPU ||
            ht_visible_find(visible, list->gpus[i].device))
            continue;
        visible->gpus[visible->count] = list->gpus[i];
        visible->gpus[visible->count++].ordinal = list->is_order_known ? ordinal : HT_ABSENT;
    }
}

static bool is_opaque(const struct list *list, const char *variable)
{
    return variable && ht_list_entry(ht_getenv_text(variable), 0, NULL) > 0 &&
           (list->doubt || (list->count > 0 && strstr(ht_getenv_text(variable), "MIG-")));
}

/* A program is built for one vendor: that whose variable is set, or else that with the most GPUs.
 */
static int choose_driver(const struct ht_node *node, const struct ht_visible *visible)
{
    int scores[HT_DRIVER_LEVEL_ZERO + 1] = {0};
    int best = HT_DRIVER_CUDA;

    for (int i = 0; i < visible->count; i++) {
        const struct ht_device *gpu = &node->devices[visible->gpus[i].device];
        const char *variable = visible->runtimes[gpu->driver].variable;

        scores[gpu->driver] += !variable || gpu->is_for_display ? 1
                               : has_text(variable)             ? HT_MAX_GPUS * HT_MAX_GPUS
                                                                : HT_MAX_GPUS;
    }
    if (visible->opaque_driver)
        scores[visible->opaque_driver] += HT_MAX_GPUS * HT_MAX_GPUS;
    for (int driver = 0; driver <= HT_DRIVER_LEVEL_ZERO; driver++)
        best = scores[driver] > scores[best] ? driver : best;
    return best;
}

static void hide_unfit(const struct ht_node *node, bool of_one_vendor, struct ht_visible *visible)
{
    static const char *const vendors[] = {"another's", "NVIDIA's", "AMD's", "Intel's"};
    const int driver = choose_driver(node, visible);
    bool has_better = false;

    if (visible->opaque_driver != driver)
        visible->opaque_driver = HT_DRIVER_NONE;
    for (int d = 0; d < node->device_count; d++)
        has_better =
            has_better || (node->devices[d].driver == driver && !node->devices[d].is_for_display &&
                           ht_visible_find(visible, d));
    for (int d = 0; d < node->device_count; d++) {
        const struct ht_device *gpu = &node->devices[d];
        const bool is_visible = ht_visible_find(visible, d);

        if (gpu->kind != HT_DEVICE_GPU ||
            (is_visible && (gpu->driver == driver || !of_one_vendor) &&
             !(gpu->is_for_display && has_better)))
            continue;
        ht_gpu_hide(&visible->hidden, gpu->number);
        visible->unused_displays += is_visible && gpu->driver == driver;
        if (is_visible && gpu->driver != driver && gpu->driver && !gpu->is_for_display)
            snprintf(
                visible->remark, sizeof visible->remark,
                "the node has GPUs of several vendors, and --place gives only %s; for %s, set %s",
                vendors[driver], vendors[gpu->driver], visible->runtimes[gpu->driver].variable);
    }
}

static void read_all(const struct ht_node *node, bool is_live, bool of_one_vendor,
                     struct ht_visible *visible)
{
    static void (*const readers[])(struct list *, bool, struct ht_visible *) = {
        [HT_DRIVER_NONE] = read_others,
        [HT_DRIVER_CUDA] = read_cuda,
        [HT_DRIVER_ROCM] = read_rocm,
        [HT_DRIVER_LEVEL_ZERO] = read_level_zero};

    memset(visible, 0, sizeof *visible);
    for (int driver = 0; driver <= HT_DRIVER_LEVEL_ZERO; driver++) {
        struct list list = {.node = node};

        readers[driver](&list, is_live, visible);
        publish(&list, visible);
        if (list.count + list.entry_count > visible->most_listed)
            visible->most_listed = list.count + list.entry_count;
        if (!visible->opaque_driver && is_opaque(&list, visible->runtimes[driver].variable))
            visible->opaque_driver = driver;
    }
    hide_unfit(node, of_one_vendor, visible);
}

void ht_visible_read(const struct ht_node *node, bool is_live, struct ht_visible *visible)
{
    read_all(node, is_live, true, visible);
}

void ht_visible_read_any_vendor(const struct ht_node *node, bool is_live,
                                struct ht_visible *visible)
{
    read_all(node, is_live, false, visible);
}

int ht_list_entry(const char *list, int index, char entry[HT_SELECTOR_SIZE])
{
    static const char separators[] = "," HT_BLANKS;
    int count = 0;

    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        if (count++ == index && entry)
            snprintf(entry, HT_SELECTOR_SIZE, "%.*s", (int)length, list);
    }
    return count;
}

int ht_count_visible_gpus(const struct ht_node *node, bool is_live)
{
    struct ht_visible visible;

    ht_visible_read(node, is_live, &visible);
    return visible.most_listed;
}

const struct ht_visible_gpu *ht_visible_find(const struct ht_visible *visible, int device)
{
    for (int i = 0; i < visible->count; i++)
        if (visible->gpus[i].device == device)
            return &visible->gpus[i];
    return NULL;
}
