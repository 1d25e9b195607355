/* The messages that one rank sends or receives in one round, as plain data. */
#ifndef HT_MAP_DIVIDE_MAIL_H
#define HT_MAP_DIVIDE_MAIL_H

#include <stddef.h>

struct ht_letter {
    int peer; /* the rank that it goes to, or came from */
    size_t size;
    void *bytes;
};

/* All zero is empty. It holds at most one letter for each peer. */
struct ht_mail {
    size_t count;
    size_t capacity;
    struct ht_letter *letters;
};

/* Adds a letter of zeros and returns its bytes; or NULL, with the message set. */
void *ht_mail_add(struct ht_mail *mail, int peer, size_t size);

/* Leaves it empty. */
void ht_mail_free(struct ht_mail *mail);

#endif
