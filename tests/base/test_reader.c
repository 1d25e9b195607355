#include "support/support.h"

#include "base/alloc.h"
#include "base/reader.h"
#include "base/words.h"

#include <string.h>

static void saved_variants_give_the_same_lines(void **state)
{
    static const char *const texts[] = {
        "a b\n\nc\n", "a b\n\nc",      "a b\r\n\r\nc\r\n",
        "a b\r\rc\r", " a b\t\n \nc ", "\357\273\277a b\n\nc\n",
    };
    (void)state;

    for (size_t i = 0; i < HT_COUNT(texts); i++) {
        struct ht_reader reader;

        assert_success(ht_reader_open(&reader, scratch_file("lines", texts[i])));
        assert_string_equal(ht_reader_line(&reader), "a b");
        assert_string_equal(ht_reader_line(&reader), "");
        assert_string_equal(ht_reader_line(&reader), "c");
        assert_int_equal(reader.line, 3);
        assert_null(ht_reader_line(&reader));
        ht_reader_close(&reader);
    }
}

static void content_skips_comments_and_errors_name_the_line(void **state)
{
    static const char text[] = "# title\n\n  # indented\nx 1 # why\n";
    struct ht_reader reader;
    (void)state;

    assert_success(ht_reader_open_text(&reader, "f", text, strlen(text)));
    assert_string_equal(ht_reader_content(&reader, "#"), "x 1");
    assert_fails(ht_reader_fail(&reader, "bad %d", 1), HIERTOPO_ERR_FILE, "f:4: bad 1");
    assert_null(ht_reader_content(&reader, "#"));
    ht_reader_close(&reader);
}

static void what_is_no_text_is_refused(void **state)
{
    struct ht_reader reader;
    (void)state;

    assert_fails(ht_reader_open_text(&reader, "f",
                                     "\xFF\xFE"
                                     "a\0",
                                     4),
                 HIERTOPO_ERR_FILE, "UTF-16");
    ht_reader_close(&reader);
    assert_fails(ht_reader_open(&reader, "/dev/zero"), HIERTOPO_ERR_FILE, "NUL");
    ht_reader_close(&reader);
    assert_fails(ht_reader_open(&reader, "/"), HIERTOPO_ERR_FILE, "directory");
    ht_reader_close(&reader);
    assert_fails(ht_reader_open(&reader, "/no/such"), HIERTOPO_ERR_FILE, "/no/such: No such file");
    ht_reader_close(&reader);
}

static void integers_are_whole_words_in_range(void **state)
{
    static const char *const wrong[] = {"", "1x", "1.0", "11", "-1", "99999999999999999999"};
    int64_t value = 0;
    (void)state;

    assert_true(ht_parse_integer("010", 0, 10, &value));
    assert_int_equal(value, 10);
    for (size_t i = 0; i < HT_COUNT(wrong); i++)
        if (ht_parse_integer(wrong[i], 0, 10, &value))
            fail_msg("'%s' was taken", wrong[i]);
}

static void sizes_that_overflow_are_refused(void **state)
{
    size_t capacity = 0;
    int64_t *array = NULL;
    (void)state;

    assert_fails(HT_ALLOC(array, SIZE_MAX / 4), HIERTOPO_ERR_NOMEM, "out of memory");
    assert_success(HT_RESERVE(array, capacity, 1));
    array[0] = 7;
    assert_fails(HT_RESERVE(array, capacity, SIZE_MAX / 4), HIERTOPO_ERR_NOMEM, "out of memory");
    assert_true(array && array[0] == 7);
    free(array);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_variants_give_the_same_lines),
        cmocka_unit_test(content_skips_comments_and_errors_name_the_line),
        cmocka_unit_test(what_is_no_text_is_refused),
        cmocka_unit_test(integers_are_whole_words_in_range),
        cmocka_unit_test(sizes_that_overflow_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
