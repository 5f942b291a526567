#include "backends/code/demangle.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// From the C++ runtime.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

// Keeps the last part of each qualified name. Outside all brackets, that also drops the return type.
char *readable_name(const char *mangled, int length, bool keeps_arguments) {
  static const char ANONYMOUS[] = "(anonymous namespace)::";
  char *name = formatted("%.*s", length, mangled), *whole = __cxa_demangle(name, NULL, NULL, NULL);
  if (!whole)
    return name;
  free(name);
  char *to = whole;
  int angles = 0, parentheses = 0;
  for (const char *c = whole; *c; ++c) {
    if (strncmp(c, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
      c += strlen(ANONYMOUS) - 1;
      continue;
    }
    angles += *c == '<';
    parentheses += *c == '(';
    const bool is_outside = angles == 0 && parentheses == 0, is_scope = c[0] == ':' && c[1] == ':';
    const bool is_kept = is_outside || (keeps_arguments && parentheses == 0);
    if (is_outside && (is_scope || (*c == ' ' && strncmp(c, " const", strlen(" const")) != 0)))
      to = whole;
    else if (is_kept && !is_scope)
      *to++ = *c;
    while (is_kept && is_scope && to > whole && (isalnum((unsigned char)to[-1]) || to[-1] == '_'))
      --to;
    angles -= *c == '>';
    parentheses -= *c == ')';
    c += is_scope;
  }
  *to = '\0';
  return whole;
}
