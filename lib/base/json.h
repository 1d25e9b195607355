/* Writes JSON as it goes, so a list of any length takes no memory. Failures show in ferror(). */
#ifndef HT_BASE_JSON_H
#define HT_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define HT_JSON_MAX_DEPTH 16

enum ht_json_layout {
    HT_JSON_INLINE,
    HT_JSON_LINES, /* a member a line */
    HT_JSON_DENSE  /* likewise, but the brackets take no lines of their own */
};

/* Starts as {.file = FILE}. */
struct ht_json {
    FILE *file;
    int depth;
    struct ht_json_level {
        char closer;
        bool has_members;
        enum ht_json_layout layout;
    } levels[HT_JSON_MAX_DEPTH];
};

/* `key` is NULL in an array, and for the outermost value. */
void ht_json_object(struct ht_json *json, const char *key, enum ht_json_layout layout);
void ht_json_array(struct ht_json *json, const char *key, enum ht_json_layout layout);

/* A string that the caller prints to the file returned. It must need no escaping. */
FILE *ht_json_start_text(struct ht_json *json, const char *key);

/* Ends any of the three. The outermost also ends its line. */
void ht_json_end(struct ht_json *json);

void ht_json_null(struct ht_json *json, const char *key);
void ht_json_bool(struct ht_json *json, const char *key, bool value);
void ht_json_text(struct ht_json *json, const char *key, const char *text); /* null for NULL */
void ht_json_int(struct ht_json *json, const char *key, int64_t value);
void ht_json_ints(struct ht_json *json, const char *key, const int values[], int count);

/* With so many significant digits; null unless it is finite. */
void ht_json_real(struct ht_json *json, const char *key, double value, int digits);

#endif
