// Handing runs and their figure sections to plots/.
#ifndef EXPERIMENT_DRAWING_H
#define EXPERIMENT_DRAWING_H

#include "base/files.h"
#include "experiment/experiment.h"

// Draws an experiment's figures from runs. Returns false, after saying why, if it could not.
bool draw_figures(const experiment *e, paths runs, const char *out);

// The same into the run's own folder. If it draws nothing, it says how to draw them later.
void draw_or_advise(const experiment *e, const char *run, bool only_advise);

#endif
