#include "base/output.h"
#include "cli/text.h"
#include "support/support.h"

#define UNKNOWN "\xEF\xBF\xBD"

static void check_printed(struct ht_memory_file *buffer, const char *expected)
{
    assert_success(ht_memory_file_close(buffer, HIERTOPO_SUCCESS));
    assert_string_equal(buffer->text, expected);
    free(buffer->text);
}

static void text_stays_text(void **state)
{
    static const struct {
        void (*print)(FILE *file, const char *text);
        const char *text, *printed;
    } cases[] = {
        {ht_print_json, "a\"b\\c\n", "\"a\\\"b\\\\c\\u000a\""},
        {ht_print_json, NULL, "null"},
        {ht_print_xml, "<a b='\"'>&\x01", "&lt;a b=&apos;&quot;&apos;&gt;&amp;\\x01"},
        {ht_print_xml, "\xEF\xBF\xBF", UNKNOWN UNKNOWN UNKNOWN},
        {ht_print_plain, "\x1B[2J", "\\x1b[2J"},
        {ht_print_plain, "n\xC5\x93ud \xF0\x9F\x96\xA5", "n\xC5\x93ud \xF0\x9F\x96\xA5"},
        {ht_print_plain, "caf\xE9", "caf" UNKNOWN},
        {ht_print_plain, "\xC0\xAF", UNKNOWN UNKNOWN},
        {ht_print_plain, "\xE0\x9F\xBF", UNKNOWN UNKNOWN UNKNOWN},             /* too long a form */
        {ht_print_plain, "\xED\xA0\x80", UNKNOWN UNKNOWN UNKNOWN},             /* a surrogate */
        {ht_print_plain, "\xF4\x90\x80\x80", UNKNOWN UNKNOWN UNKNOWN UNKNOWN}, /* past U+10FFFF */
        {ht_print_plain, "\xE2\x82<\xE2\x82\xAC", UNKNOWN UNKNOWN "<\xE2\x82\xAC"},
        {ht_print_plain, "\xC2\x9B", "\\x9b"},
        {ht_print_shell, "out/app.rf", "out/app.rf"},
        {ht_print_shell, "it's $x", "'it'\\''s $x'"},
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        struct ht_memory_file buffer;

        assert_success(ht_memory_file_open(&buffer));
        cases[i].print(buffer.file, cases[i].text);
        check_printed(&buffer, cases[i].printed);
    }
}

static void lists_fold_their_runs(void **state)
{
    static const int ranks[] = {0, 1, 2, 5, 10, 12, 14, 16, 20, 21};
    static const char *const names[] = {"n08", "n09", "n10", "n9", "n10", "login", "m1", "n2"};
    struct ht_memory_file buffer;
    (void)state;

    assert_success(ht_memory_file_open(&buffer));
    ht_print_ranks(buffer.file, ranks, HT_COUNT(ranks));
    fputc(' ', buffer.file);
    ht_print_some_ranks(buffer.file, ranks, HT_COUNT(ranks), 2);
    fputc(' ', buffer.file);
    ht_print_some_names(buffer.file, names, HT_COUNT(names), 4);
    check_printed(&buffer, "0-2,5,10-16:2,20-21 0-2,5,... n[08-10],n[9-10],login,m1,...");
}

static void figures_never_need_an_exponent(void **state)
{
    (void)state;
    assert_string_equal(ht_figure_of(0, "").text, "0");
    assert_string_equal(ht_figure_of(9999, "B").text, "9999 B");
    assert_string_equal(ht_figure_of(12345, "").text, "12.3 k");
    assert_string_equal(ht_figure_of(999999, "B").text, "1 MB");
    assert_string_equal(ht_figure_of(9.2e18, "B").text, "9.2 EB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(lists_fold_their_runs),
        cmocka_unit_test(figures_never_need_an_exponent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
