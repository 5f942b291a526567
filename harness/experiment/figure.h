// A [figure] section. It is checked here, before a long run, and drawn by plots/.
#ifndef EXPERIMENT_FIGURE_H
#define EXPERIMENT_FIGURE_H

#include "plan/sweep.h"

enum { FIGURE_KEY_COUNT = 20 };

typedef struct figure {
  char *name;
  origin where;
  struct {
    char **items; // null if the key was not given
    int count;
    origin where;
  } keys[FIGURE_KEY_COUNT];
} figure;

void figure_set(figure *f, const char *key, const char *value, origin where);

// Fails if the figure lacks a key that it needs, or names a sweep that is not there. A file with no sweeps
// is for drawing other runs, so its figures may name any.
void figure_check(const figure *f, const sweep *sweeps, int sweep_count);

bool figure_is_table(const figure *f);

// Adds a JSON object: the figure's name, and a list of strings for each key.
void figure_add_json(text *to, const figure *f);

void figure_free(figure *f);

#endif
