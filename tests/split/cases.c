#include "cases.h"

#define TWO_BY_FOUR "pack:2 core:4 pu:1"
#define TWO_L3S "pack:1 l3:2 core:4 pu:1"
#define ALL_CACHES "pack:1 l5:2 l4:2 l3:1 l2:2 l1d:1 l1i:1 core:1 pu:1"
#define FOUR_GIB "numa:1(memory=4294967296) core:4 pu:1"
#define GPUS "@two-gpus-a-package"
#define EIGHT "AAAAAAAA"
#define UNBOUND_2 "A -;A -"
#define UNBOUND_5 "A -;A -;A -;A -;A -"

#define TREE                                                                                       \
    "SwitchName=s0 Nodes=A,B\nSwitchName=s1 Nodes=C,D\nSwitchName=s2 Nodes=E,F\n"                  \
    "SwitchName=m0 Switches=s[0-1]\nSwitchName=m1 Switches=s2\nSwitchName=top Switches=m[0-1]\n"
#define TWO_CORES                                                                                  \
    "SwitchName=s0 Nodes=A\nSwitchName=s1 Nodes=B\n"                                               \
    "SwitchName=c0 Switches=s[0-1]\nSwitchName=c1 Switches=s[0-1]\n"
#define NO_ROOT "SwitchName=s0 Nodes=A,B\nSwitchName=s1 Nodes=C\nSwitchName=top Switches=s0\n"
#define LOPSIDED                                                                                   \
    "SwitchName=s0 Nodes=A\nSwitchName=s1 Nodes=B\nSwitchName=s2 Nodes=C,D\n"                      \
    "SwitchName=m Switches=s[0-1]\nSwitchName=top Switches=m,s2\n"
#define SQUARE_AND_LINE "TorusName=t Dims=2x2 Nodes=A,B,C,D\nTorusName=u Dims=2 Nodes=E,F\n"
#define CUBE "TorusName=t Dims=2x2x2 Nodes=A,B,C,D,E,F,G,H\n"
#define RING "RingName=r Nodes=A,C,B,D\n"
#define LONG_RING "RingName=r Nodes=C,x[1-5],A,B\n"
#define TWO_RINGS "RingName=r Nodes=A,B\nRingName=s Nodes=C,D\n"

/* clang-format off */
const struct split_case split_cases[] = {
    {"self", TWO_BY_FOUR, "AAB", "abc", 0, NULL},
    {"machine", TWO_BY_FOUR, "ABBA", "abba", 0, NULL},
    {"host", TWO_BY_FOUR, "ABBA", ".bba", 0, NULL},
    {"host", TWO_BY_FOUR, "AB", "..", 0, NULL},

    {"socket", "pack:1 core:4 pu:1", "AAAA", "aaaa", 0, NULL},
    {"Package", "pack:1 core:4 pu:1", UNBOUND_2, "aa", 0, NULL},
    {"hwloc://Package", "pack:1 core:4 pu:1", "A 0;A -", "aa", 0, NULL},
    {"socket", TWO_BY_FOUR, "A 0;A 4;B 0;A 1-3;A -;A 3-4", "abca--", HT_WHY_STRADDLES, NULL},
    {"l3cache", TWO_L3S, "A 0-2;A 3-5;A 6-7", "a-b", HT_WHY_STRADDLES, NULL},
    {"l3", TWO_BY_FOUR, "AA", "--", HT_WHY_NO_OBJECT, NULL},
    {"l5cache", ALL_CACHES, EIGHT, "aaaabbbb", 0, NULL},
    {"l4ucache", ALL_CACHES, EIGHT, "aabbccdd", 0, NULL},
    {"l1icache", ALL_CACHES, "A 0;A 1;A 0", "aba", 0, NULL},
    {"die", "pack:1 die:2 core:2 pu:1", "AAAA", "aabb", 0, NULL},
    {"numa", "pack:2 [numa] [numa] core:2 pu:1", "AAAA", "aabb", 0, NULL},
    {"core", "core:2 pu:2", "AAAA", "aabb", 0, NULL},
    {"hwthread", "core:2 pu:2", "A 0;A 1;A 0;A 2-3", "aba-", HT_WHY_STRADDLES, NULL},
    {"cpukind", "@hybrid", "A 0-1;A 2-3;A 4;A 5;A 6;A 7", "aabbbb", 0, NULL},

    {"auto", TWO_BY_FOUR, "AABB", "aabb", 0, NULL},
    {"auto", TWO_BY_FOUR, EIGHT, "aaaabbbb", 0, NULL},
    {"auto", TWO_BY_FOUR, "AAA", "abc", 0, NULL},
    {"auto", TWO_BY_FOUR, "A 0;A 1;A 4;B 0", "aab.", 0, NULL},
    {"auto", TWO_BY_FOUR, "A 0;A -;A 4", "a-b", HT_WHY_STRADDLES, NULL},
    {"auto", "pack:1 l3:2 group:2 [numa] core:2 pu:1", EIGHT, "aaaabbbb", 0, NULL},
    {"auto", "pack:1 group:2 [numa] l3:2 core:2 pu:1", EIGHT, "aaaabbbb", 0, NULL},
    {"auto", TWO_BY_FOUR, UNBOUND_2, "--", HT_WHY_UNDIVIDED, NULL},
    {"auto", TWO_BY_FOUR, "ABCE", "aaab", 0, TREE},
    {"auto", TWO_BY_FOUR, "ABC", "aab", 0, TREE},

    {"gpu", GPUS, EIGHT, "aabbccdd", 0, NULL},
    {"gpu", GPUS, UNBOUND_5, "aabcd", 0, NULL},
    {"gpu", GPUS, "AAAA", "abcd", 0, NULL},
    {"gpu", GPUS, "A 0;A 4;A 1;A 5;A 2;A 6;A 3;A 7", "ababcdcd", 0, NULL},
    {"gpu", GPUS, EIGHT, "ab..cd..", 0, NULL},
    {"gpu", "@workstation", "AABB", "aabb", 0, NULL},
    {"gpu", "@two-nics", "AA", "--", HT_WHY_NO_DEVICE, NULL},
    {"nic", "@two-nics", "AA", "ab", 0, NULL},
    {"nic", "@two-nics", "AAA", "aab", 0, NULL},
    {"nic", "@two-switches", "AAAA", "aabb", 0, NULL},
    {"nic", "@one-fabric-nic", "AAAA", "aaaa", 0, NULL},
    {"nic", "@far-nic", "AAAA", "aaaa", 0, NULL},
    {"nic", GPUS, EIGHT, "aaaabbbb", 0, NULL},

    {"gpu:0", GPUS, "A 0;A 4;A 5-7;A -;B 4", "-aa-b", HT_WHY_NOT_LOCAL, NULL},
    {"gpu3", GPUS, EIGHT, "aaaa----", HT_WHY_NOT_LOCAL, NULL},
    {"gpu:4", GPUS, "AA", "--", HT_WHY_NO_DEVICE, NULL},
    {"pci:85:00.0", GPUS, EIGHT, "aaaa----", HT_WHY_NOT_LOCAL, NULL},
    {"pci:0000:86:00.0", GPUS, "AA", "--", HT_WHY_NO_DEVICE, NULL},
    {"ib0", GPUS, EIGHT, "----aaaa", HT_WHY_NOT_LOCAL, NULL},
    {"MLX5_1", GPUS, EIGHT, "aaaa----", HT_WHY_NOT_LOCAL, NULL},
    {"eth1", GPUS, EIGHT, "aaaa----", HT_WHY_NOT_LOCAL, NULL},
    {"ib", GPUS, EIGHT, "aaaabbbb", 0, NULL},
    {"mlx5", "@two-nics", "AAAA", "aaaa", 0, NULL},
    {"opencl0d0", GPUS, "A 0;A 7", "aa", 0, NULL},
    {"device:mgmt", "@workstation", "AA", "aa", 0, NULL},
    {"eth99", GPUS, "AA", "--", HT_WHY_NO_DEVICE, NULL},
    {"eth99", TWO_BY_FOUR, "AA", "--", HT_WHY_NO_DEVICE, NULL},
    {"pci", GPUS, "A 0;A 4;A 1;A -;A 3-4", "abacc", 0, NULL},
    {"pci", TWO_BY_FOUR, "AA", "--", HT_WHY_NO_DEVICE, NULL},

    {"network", TWO_BY_FOUR, "ACEBDFA", "abcabca", 0, TREE},
    {"switch_level:2", TWO_BY_FOUR, "ACEBDF", "aabaab", 0, TREE},
    {"switch_level:3", TWO_BY_FOUR, "AEF", "a.a", 0, TREE},
    {"switch_level:4", TWO_BY_FOUR, "AE", "--", HT_WHY_NO_SWITCH, TREE},
    {"switch_level:2", TWO_BY_FOUR, "AB", "aa", 0, TWO_CORES},
    {"switch_level:2", TWO_BY_FOUR, "ABC", "aa-", HT_WHY_NO_SWITCH, NO_ROOT},
    {"switch_level:2", TWO_BY_FOUR, "ABCD", "aabb", 0, LOPSIDED},
    {"network", TWO_BY_FOUR, "AB", "--", HT_WHY_NO_SWITCH, NULL},
    {"torus_dimension:0", TWO_BY_FOUR, "ABCDEFGH", "aabbccdd", 0, CUBE},
    {"torus_dimension:1", TWO_BY_FOUR, "ABCDEFGH", "ababcdcd", 0, CUBE},
    {"torus_dimension:2", TWO_BY_FOUR, "ABCDEFGH", "abcdabcd", 0, CUBE},
    {"torus_dimension:3", TWO_BY_FOUR, "AB", "--", HT_WHY_NO_DIMENSION, CUBE},
    {"torus_dimension:0", TWO_BY_FOUR, "ABCD", "aabb", 0, TWO_RINGS},
    {"torus_dimension:1", TWO_BY_FOUR, "ABCDEF", "abab--", HT_WHY_NO_DIMENSION, SQUARE_AND_LINE},
    {"torus_dimension:0", TWO_BY_FOUR, "AB", "--", HT_WHY_NO_DIMENSION, TREE},

    {"subcomm_min_size:2", TWO_BY_FOUR, "AABBCCD", "aabbccc", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, "ABBCC", "aaabb", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, "ABBC", "abba", 0, NULL},
    {"subcomm_min_size:1", TWO_BY_FOUR, "AAB", "abc", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, EIGHT, "aabbccdd", 0, NULL},
    {"subcomm_min_size:3", TWO_BY_FOUR, EIGHT, "aaaabbbb", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, "A 0;A 4;A 1;A 5", "abab", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, UNBOUND_5, "aabbb", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, "AAABBB", "aaabbb", 0, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, "AABB", "a.aa", 0, NULL},
    {"subcomm_min_size:4", TWO_BY_FOUR, "AABB", "aaaa", 0, NULL},
    {"subcomm_min_size:4", TWO_BY_FOUR, "AABB", "--.-", HT_WHY_TOO_FEW, NULL},
    {"subcomm_min_size:5", TWO_BY_FOUR, "AABB", "----", HT_WHY_TOO_FEW, NULL},
    {"subcomm_min_size:2", TWO_BY_FOUR, "ACBD", "abab", 0, TREE},
    {"subcomm_min_size:2", TWO_BY_FOUR, "AAEEC", "aabba", 0, TREE},
    {"subcomm_min_size:2", TWO_BY_FOUR, "ABCD", "abab", 0, RING},
    {"subcomm_min_size:2", TWO_BY_FOUR, "AABBC", "aabbb", 0, LONG_RING},
    /* A is at (0,0,0), D at (1,1,0) and H at (1,1,1); B, at (1,0,0), is nearest to A. */
    {"subcomm_min_size:2", TWO_BY_FOUR, "AAHHB", "aabba", 0, CUBE},
    {"subcomm_min_size:2", TWO_BY_FOUR, "AADDH", "aabbb", 0, CUBE},

    {"min_mem_size:1610612736", FOUR_GIB, "AAAABBBB", "aabbccdd", 0, NULL},
    {"min_mem_size:1610612736", FOUR_GIB, "ABC", "abc", 0, NULL},
    {"min_mem_size:4G", FOUR_GIB, "AAABBB", "aaabbb", 0, NULL},
    {"min_mem_size:4194305K", FOUR_GIB, "ABCD", "aabb", 0, NULL},
    {"min_mem_size:2G", FOUR_GIB, "AAAAB", "aabbc", 0, NULL},
    {"min_mem_size:1T", FOUR_GIB, "AB", "--", HT_WHY_TOO_LITTLE_MEMORY, NULL},
};
/* clang-format on */

const size_t split_case_count = sizeof split_cases / sizeof *split_cases;
