/* The messages that one rank sends or receives in one round, as plain data. */
#ifndef HT_MAP_DIVIDE_MESSAGES_H
#define HT_MAP_DIVIDE_MESSAGES_H

#include <stddef.h>

struct ht_message {
    int peer; /* the rank that it goes to, or came from; first, for ht_compare_ints() */
    size_t size;
    void *bytes;
};

/* All zero is empty. It holds at most one message for each peer. */
struct ht_messages {
    size_t count;
    size_t capacity;
    struct ht_message *items;
};

/* Adds a message of zeros and returns its bytes; or NULL, with the message set. */
void *ht_messages_add(struct ht_messages *messages, int peer, size_t size);

/* Leaves it empty. */
void ht_messages_free(struct ht_messages *messages);

#endif
