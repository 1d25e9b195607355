#include "base/foreign.h"

#include "base/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define ESCAPE '\033'
#define LONGEST_HEAD 1024

int ht_refuse_foreign(const struct ht_reader *reader, const char *wanted)
{
    static const struct {
        const char *pattern, *name;
    } kinds[] = {
        {"<*system version=*", "NCCL's topology XML"},
        {"<*graphs version=*", "NCCL's graph XML"},
        {"@ mpiP*", "an mpiP report"},
        {"rank[ \t]*[0-9]=*", "an Open MPI rankfile"},
        {"rank[ \t]*[0-9] =*", "an Open MPI rankfile"},
        {"%%MatrixMarket*", "a recording or a matrix of traffic"},
    };
    char head[LONGEST_HEAD];

    snprintf(head, sizeof head, "%s", ht_past_comments(reader->rest));
    if (*head != '<')
        head[strcspn(head, "#\r\n")] = '\0';
    for (size_t i = 0; i < HT_COUNT(kinds); i++)
        if (fnmatch(kinds[i].pattern, head, FNM_CASEFOLD) == 0)
            return ht_fail(HIERTOPO_ERR_FILE, "%s is %s, not %s", reader->name, kinds[i].name,
                           wanted);
    return HIERTOPO_SUCCESS;
}

/* The last character of an ECMA-48 sequence: a colour, a window's title, or a short one. */
static const char *end_of_escape(const char *at)
{
    if (*++at == ']') {
        at += strcspn(at, "\a\033\r\n");
        return at - (!*at || strchr("\r\n", *at)) + (at[0] == ESCAPE && at[1] == '\\');
    }

    const char last_inner = *at == '[' ? '?' : '/';
    for (at += *at == '['; *at >= ' ' && *at <= last_inner;)
        at++;
    return at - (*at < ' ');
}

/* By its first word, after the name of a virtual environment. No format has such a line. */
static bool is_prompt(const char *line)
{
    static const char *const patterns[] = {"*@*",      "*:[~/]*",       "*[$%>]",
                                           "*sh-*#",   "ibnetdiscover", "sudo",
                                           "\\[sudo]", "scontrol",      "Script"};
    char word[LONGEST_HEAD];

    if (isdigit((unsigned char)line[*line == '['])) /* spares the long lists of ranks and ports */
        return false;
    if (*line == '(')
        line += strcspn(line, HT_BLANKS);
    line += strspn(line, " \t");
    snprintf(word, sizeof word, "%.*s", (int)strcspn(line, HT_BLANKS), line);
    for (size_t i = 0; *word != '#' && !strchr(word, '=') && i < HT_COUNT(patterns); i++)
        if (fnmatch(patterns[i], word, 0) == 0)
            return true;
    return false;
}

void ht_strip_terminal(char *text)
{
    char *end = text;

    for (const char *at = text; *at; at++) {
        if (*at == ESCAPE)
            at = end_of_escape(at);
        else
            *end++ = *at;
    }
    *end = '\0';
    for (char *line = text; *(line += strspn(line, HT_BLANKS)); line = end) {
        end = line + strcspn(line, "\r\n");
        if (is_prompt(line))
            memset(line, ' ', (size_t)(end - line));
    }
}
