// Building strings, and quoting text for the formats that we write.
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

// A growing string. Zeroed, it is empty, and `chars` is null until something is added.
typedef struct text {
  char *chars;
  size_t length, capacity;
} text;

void text_add(text *to, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(text *to, const char *format, va_list arguments);
void text_add_json(text *to, const char *string);
// Text that a spreadsheet would take for a formula gets an apostrophe in front, which our readers drop.
void text_add_csv(text *to, const char *string);
void text_add_markdown(text *to, const char *string);
void text_add_shell(text *to, const char *string);
void text_free(text *string);

// A new string, for the caller to free.
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Cuts the white space off both ends, in place.
char *trim(char *string);

// The place of `name` in a list that ends with null, ignoring case; or -1.
int find_name(const char *const *names, const char *name);

#endif
