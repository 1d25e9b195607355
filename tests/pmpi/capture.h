/* Reading what the library writes. */
#ifndef TEST_CAPTURE_H
#define TEST_CAPTURE_H

/* Standard error goes to a file between the two calls. The caller frees the text. */
void capture_start(void);
char *capture_end(void);

/* The caller frees the text. */
char *read_file(const char *path);

/* The text is one line, a warning that holds the fragment; or, for NULL, it is empty. Frees it. */
void assert_warning(char *text, const char *fragment);

#endif
