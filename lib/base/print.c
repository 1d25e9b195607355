#include "base/print.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

/* The length of the UTF-8 character at `text`; 0 if it is malformed, or not allowed in XML.
 * mbrtowc() would need a locale, and iconv() another library under conda's MPIs. */
static size_t decode(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t least_by_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    const size_t length = *bytes >= 0xF0 ? 4 : *bytes >= 0xE0 ? 3 : 2;

    if (*bytes < 0xC0 || *bytes >= 0xF8 || length > size)
        return 0;
    *code = *bytes & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    if (*code < least_by_length[length] || (*code >= 0xD800 && *code <= 0xDFFF))
        return 0;
    return *code > 0x10FFFF || *code == 0xFFFE || *code == 0xFFFF ? 0 : length;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

/* `escape` prints a character and returns true, or leaves it to us. */
static void print_escaped(FILE *file, const char *text, size_t size,
                          bool (*escape)(FILE *, uint32_t))
{
    for (const char *end = text + size; text < end;) {
        uint32_t code = (unsigned char)*text;
        size_t length = code < 0x80 ? 1 : decode(text, (size_t)(end - text), &code);

        if (length == 0)
            fputs(REPLACEMENT, file);
        else if (!escape(file, code))
            fwrite(text, 1, length, file);
        text += length ? length : 1;
    }
}

static bool escape_plain(FILE *file, uint32_t code)
{
    if (is_control(code))
        fprintf(file, "\\x%02x", code);
    return is_control(code);
}

static bool escape_json(FILE *file, uint32_t code)
{
    if (code == '"' || code == '\\')
        fputc('\\', file);
    if (is_control(code))
        fprintf(file, "\\u%04x", code);
    return is_control(code);
}

static bool escape_xml(FILE *file, uint32_t code)
{
    const char *entity = code == '<'    ? "&lt;"
                         : code == '>'  ? "&gt;"
                         : code == '&'  ? "&amp;"
                         : code == '"'  ? "&quot;"
                         : code == '\'' ? "&apos;"
                                        : NULL;

    if (entity)
        fputs(entity, file);
    return entity || escape_plain(file, code);
}

void ht_print_plain(FILE *file, const char *text)
{
    print_escaped(file, text, strlen(text), escape_plain);
}

void ht_print_plain_prefix(FILE *file, const char *text, size_t size)
{
    print_escaped(file, text, size, escape_plain);
}

void ht_print_json(FILE *file, const char *text)
{
    if (!text) {
        fputs("null", file);
        return;
    }
    fputc('"', file);
    print_escaped(file, text, strlen(text), escape_json);
    fputc('"', file);
}

void ht_print_xml(FILE *file, const char *text)
{
    print_escaped(file, text, strlen(text), escape_xml);
}

void ht_print_xml_prefix(FILE *file, const char *text, size_t size)
{
    print_escaped(file, text, size, escape_xml);
}

struct ht_figure ht_figure_of(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    struct ht_figure figure;
    int power = 0;

    for (; value >= (power ? 999.5 : 9999.5) && power < 6; power++)
        value /= 1000;
    snprintf(figure.text, sizeof figure.text, "%.*g%s%s%s", power ? 3 : 4, value,
             power || *unit ? " " : "", prefixes[power], unit);
    return figure;
}

struct ht_figure ht_figure_of_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    struct ht_figure figure;
    int power = 0;

    for (; seconds > 0 && seconds < 0.9995 && power < 3; power++)
        seconds *= 1000;
    snprintf(figure.text, sizeof figure.text, "%.*g %s", seconds < 999.5 ? 3 : 15,
             seconds < 999.5 ? seconds : round(seconds), units[power]);
    return figure;
}

const char *ht_plural(int count)
{
    return count == 1 ? "" : "s";
}

#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=@"

void ht_print_shell(FILE *file, const char *text)
{
    if (*text && !text[strspn(text, SAFE_IN_SHELL)]) {
        fputs(text, file);
        return;
    }
    fputc('\'', file);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", file);
        fputc(*text, file);
    }
    fputc('\'', file);
}

void ht_print_ranks(FILE *file, const int ranks[], int count)
{
    ht_print_some_ranks(file, ranks, count, count);
}

void ht_print_some_ranks(FILE *file, const int ranks[], int count, int most)
{
    for (int first = 0, last; first < count; first = last + 1) {
        int stride = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;

        if (most-- == 0) {
            fputs(",...", file);
            return;
        }
        for (last = first; last + 1 < count && ranks[last + 1] - ranks[last] == stride;)
            last++;
        if (stride != 1 && last - first < 3)
            last = first;

        fprintf(file, "%s%d", first ? "," : "", ranks[first]);
        if (last > first)
            fprintf(file, "-%d", ranks[last]);
        if (last > first && stride != 1)
            fprintf(file, ":%d", stride);
    }
}
