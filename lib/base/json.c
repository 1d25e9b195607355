#include "base/json.h"

#include "base/print.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>

/* Writes all that precedes a value, and returns the file for it. */
static FILE *start_value(struct ht_json *json, const char *key)
{
    if (json->depth == 0)
        return json->file;

    struct ht_json_level *level = &json->levels[json->depth - 1];
    if (level->has_members)
        fputs(level->layout == HT_JSON_INLINE ? ", " : ",", json->file);
    if (level->layout == HT_JSON_LINES)
        fprintf(json->file, "\n%*s", 2 * json->depth, "");
    if (level->layout == HT_JSON_DENSE && (level->has_members || json->depth > 1))
        fprintf(json->file, "\n%*s", json->depth, "");
    level->has_members = true;
    if (key) {
        ht_print_json(json->file, key);
        fputs(": ", json->file);
    }
    return json->file;
}

static void start_level(struct ht_json *json, const char *key, const char brackets[2],
                        enum ht_json_layout layout)
{
    HT_ASSERT(json->depth < HT_JSON_MAX_DEPTH);
    fputc(brackets[0], start_value(json, key));
    json->levels[json->depth++] = (struct ht_json_level){brackets[1], false, layout};
}

void ht_json_object(struct ht_json *json, const char *key, enum ht_json_layout layout)
{
    start_level(json, key, "{}", layout);
}

void ht_json_array(struct ht_json *json, const char *key, enum ht_json_layout layout)
{
    start_level(json, key, "[]", layout);
}

FILE *ht_json_start_text(struct ht_json *json, const char *key)
{
    start_level(json, key, "\"\"", HT_JSON_INLINE);
    return json->file;
}

void ht_json_end(struct ht_json *json)
{
    const struct ht_json_level *level = &json->levels[--json->depth];

    if (level->layout == HT_JSON_LINES)
        fprintf(json->file, "\n%*s", 2 * json->depth, "");
    fprintf(json->file, "%c%s", level->closer, json->depth ? "" : "\n");
}

void ht_json_null(struct ht_json *json, const char *key)
{
    ht_json_text(json, key, NULL);
}

void ht_json_bool(struct ht_json *json, const char *key, bool value)
{
    fputs(value ? "true" : "false", start_value(json, key));
}

void ht_json_text(struct ht_json *json, const char *key, const char *text)
{
    ht_print_json(start_value(json, key), text);
}

void ht_json_int(struct ht_json *json, const char *key, int64_t value)
{
    fprintf(start_value(json, key), "%" PRId64, value);
}

void ht_json_ints(struct ht_json *json, const char *key, const int values[], int count)
{
    ht_json_array(json, key, HT_JSON_INLINE);
    for (int i = 0; i < count; i++)
        ht_json_int(json, NULL, values[i]);
    ht_json_end(json);
}

void ht_json_real(struct ht_json *json, const char *key, double value, int digits)
{
    if (isfinite(value))
        fprintf(start_value(json, key), "%.*g", digits, value);
    else
        ht_json_null(json, key);
}
