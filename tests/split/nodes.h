/* Small nodes with devices, as hwloc XML. */
#ifndef TEST_SPLIT_NODES_H
#define TEST_SPLIT_NODES_H

/* A synthetic string is returned as it is. "@NAME" is one of the nodes of nodes.c, for which the
 * path of a scratch file is returned. */
const char *node_named(const char *name);

#endif
