// What a run did beside writing its output: its races, and its habits, such as waiting for the GPU.
#ifndef CHECK_CONDUCT_H
#define CHECK_CONDUCT_H

#include "check/trial.h"

// Notes in the trial what the device has seen since the last call.
void conduct_collect(trial *t);

// Comes last in an inspection. Fails the trial for a race, or for a habit that its promises rule out.
bool conduct_judge(trial *t);

// Later trials of this variant are not failed again for the race that failed this one.
void conduct_mute_race(const trial *t);

// Such as "default_stream+waits", in a static string.
const char *habit_names(uint32_t promises);

#endif
