// Covering the axes in pairs: each value of an axis meets each value of every other in some case.
#ifndef PLAN_PAIRWISE_H
#define PLAN_PAIRWISE_H

#include "plan/suite.h"

// Adds cases until every value that the subject accepts is covered, and with `fill` every pair. Then says how
// many pairs the suite covers, and which values it could not place at all.
void cover_pairs(suite *s, bool fill, text *report);

#endif
