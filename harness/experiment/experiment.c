#include "experiment/experiment.h"

#include "base/files.h"
#include "base/home.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_SECTIONS = 10000 };

static char *stem(const char *path) {
  const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path, *dot = strrchr(base, '.');
  return formatted("%.*s", (int)(dot && dot != base ? (size_t)(dot - base) : strlen(base)), base);
}

static char *find_file(const char *name) {
  if (strpbrk(name, "/."))
    return copy_string(name);
  char *path = formatted("%s/experiments/%s.ini", home_folder(), name);
  if (path_exists(path))
    return path;
  glob_t files = {0};
  glob(formatted("%s/experiments/*.ini", home_folder()), 0, NULL, &files);
  const char **names = allocate_zeroed(files.gl_pathc + 1, sizeof(char *));
  for (size_t i = 0; i < files.gl_pathc; ++i)
    names[i] = stem(files.gl_pathv[i]);
  fail_unknown((origin){0}, "experiment", name, names);
}

// A comment starts with # or ; at the start of a line or after a space.
static char *without_comment(char *line, origin where) {
  for (char *c = line; *c; ++c)
    if ((*c == '#' || *c == ';') && (c == line || isspace((unsigned char)c[-1]))) {
      if (*c == ';' && c != line && isdigit((unsigned char)c[1 + strspn(c + 1, " ")]))
        note("%s:%d: warning: '%.40s' is a comment, since a space comes before it", where.file, where.line,
             c);
      *c = '\0';
      break;
    }
  return trim(line);
}

// Takes `word` and the space after it off the front of a header.
static bool take_word(char **header, const char *word) {
  const size_t length = strlen(word);
  if (strncasecmp(*header, word, length) != 0 || !isspace((unsigned char)(*header)[length]))
    return false;
  *header = trim(*header + length);
  return true;
}

typedef enum section { SECTION_NONE, SECTION_SWEEP, SECTION_FIGURE } section;

static section start_section(experiment *e, char *line, origin where) {
  const size_t length = strlen(line);
  if (line[length - 1] != ']')
    fail_at(where, "the section header '%s' does not end with ]", line);
  line[length - 1] = '\0';
  char *name = trim(line + 1);
  const bool is_figure = take_word(&name, "figure");
  if (!is_figure)
    take_word(&name, "sweep");
  // Names end up in file names and in lists.
  bool plain = *name != '\0';
  for (const char *c = name; *c; ++c)
    plain &= isalnum((unsigned char)*c) || *c == '_' || *c == '-';
  if (!plain)
    fail_at(where, "bad section name '%s': use letters, digits, _ and -, as in [rows] or [figure time]",
            name);
  for (int i = 0; i < (is_figure ? e->figure_count : e->sweep_count); ++i)
    if (strcasecmp(name, is_figure ? e->figures[i].name : e->sweeps[i].name) == 0)
      fail_at(where, "there is already a %s named '%s'", is_figure ? "figure" : "sweep", name);

  if (e->sweep_count + e->figure_count == MAX_SECTIONS)
    fail_at(where, "the file has more than the limit of %d sections", MAX_SECTIONS);
  if (is_figure)
    APPEND(e->figures, e->figure_count, (figure){.name = copy_string(name), .where = where});
  else
    APPEND(e->sweeps, e->sweep_count, (sweep){.name = copy_string(name), .where = where});
  return is_figure ? SECTION_FIGURE : SECTION_SWEEP;
}

// A list may also be parted by semicolons or tabs.
static void unify_commas(const char *key, char *value, origin where) {
  static const char *const free_text[] = {"title",   "xlabel", "ylabel", "input",
                                          "offsets", "column", "family", NULL};
  for (char *c = value + (*value != '\0'); *c && find_name(free_text, key) < 0; ++c) {
    if (*c == ';' || (*c == '\t' && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1])))
      *c = ',';
    if (*c == ',' && isdigit((unsigned char)c[-1]) && c[1] == '0' && strspn(c + 1, "0123456789") == 3)
      note("%s:%d: warning: a comma parts two values, and never marks thousands", where.file, where.line);
  }
}

// Returns the value if it is a relative path, or else null.
static const char *set_key(experiment *e, section inside, char *line, origin where) {
  char *equals = strchr(line, '=');
  if (!equals && inside == SECTION_NONE)
    return NULL; // a title
  if (!equals)
    fail_at(where, "expected 'key = value', a [section] or a # comment, but found '%s'", line);
  *equals = '\0';
  char *key = trim(line), *value = trim(equals + 1);
  unify_commas(key, value, where);
  if (inside == SECTION_NONE)
    fail_at(where, "'%s' comes before any section; start a sweep with a line such as [rows]", key);
  if (inside == SECTION_FIGURE) {
    figure_set(&e->figures[e->figure_count - 1], key, value, where);
    return NULL;
  }
  // Counted line by line, so that a short file cannot fill the memory before it is refused.
  sweep *s = &e->sweeps[e->sweep_count - 1];
  e->combinations -= sweep_combinations(s) - 1;
  sweep_set(s, key, value, where);
  e->combinations += sweep_combinations(s) - 1;
  if (e->combinations + e->sweep_count > MAX_RUN_CASES)
    fail_at(where, "the experiment has %.0f cases by here, and the limit is %d",
            e->combinations + e->sweep_count, MAX_RUN_CASES);
  return *value != '/' && find_name((const char *[]){"input", "offsets", NULL}, key) >= 0 ? value : NULL;
}

static void parse(experiment *e) {
  static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
  char *copy = copy_string(e->source);
  for (char *no_break_space; (no_break_space = strstr(copy, "\xC2\xA0"));) // as pasted from a web page
    no_break_space[0] = no_break_space[1] = ' ';
  char *next = copy + (strncmp(copy, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
  section inside = SECTION_NONE;
  for (origin where = {e->path, 1}; *next; ++where.line) {
    char *line = next, *end = line + strcspn(line, "\r\n");
    next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    *end = '\0';
    line = without_comment(line, where);
    const char *path = NULL;
    if (*line == '[')
      inside = start_section(e, line, where);
    else if (*line)
      path = set_key(e, inside, line, where);
    if (path)
      APPEND(e->relative_paths, e->relative_path_count, (int)(path - copy));
  }
  free(copy);
}

experiment experiment_load(const char *name_or_path) {
  char *path = find_file(name_or_path);
  return experiment_parse(path, read_file(path, MAX_FILE_BYTES));
}

experiment experiment_parse(char *path, array bytes) {
  experiment e = {stem(path), path, bytes.data};
  if (strlen(e.source) != (size_t)bytes.count)
    fail("'%s' holds NUL bytes; if it was saved as UTF-16, save it as UTF-8", e.path);
  parse(&e);
  if (e.sweep_count + e.figure_count == 0)
    fail("'%s' has no sweep; start one with a line such as [rows]", e.path);
  for (int i = 0; i < e.figure_count; ++i)
    figure_check(&e.figures[i], e.sweeps, e.sweep_count);
  return e;
}

void experiment_take_user_key(experiment *e) {
  for (const sweep *s = e->sweeps; s < e->sweeps + e->sweep_count; ++s)
    if (sweep_has_user_key(s))
      return;
  for (sweep *s = e->sweeps; s < e->sweeps + e->sweep_count; ++s) {
    sweep_take_user_key(s);
    s->may_be_empty = true;
  }
}

void experiment_save(const experiment *e, const char *folder) {
  char *own = formatted("%.*s.", (int)(basename(e->path) - e->path), e->path),
       *absolute = realpath(own, NULL);
  text copy = {0};
  int done = 0;
  for (int i = 0; absolute && i < e->relative_path_count; done = e->relative_paths[i++])
    text_add(&copy, "%.*s%s/", e->relative_paths[i] - done, e->source + done, absolute);
  text_add(&copy, "%s", e->source + done);
  write_file(folder, "experiment.ini", copy.chars);
  text_free(&copy);
  free(absolute);
  free(own);
}

void experiment_free(experiment *e) {
  free(e->relative_paths);
  for (int i = 0; i < e->sweep_count; ++i)
    sweep_free(&e->sweeps[i]);
  for (int i = 0; i < e->figure_count; ++i)
    figure_free(&e->figures[i]);
  free(e->sweeps);
  free(e->figures);
  free(e->source);
  free(e->name);
  free(e->path);
}
