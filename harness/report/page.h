// The HTML report: gathering runs as JSON, which plots/page/ puts into a page.
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/files.h"

// Returns false, after saying why, if it could not write the file.
bool page_write(paths runs, const char *file);

// The same for one run, beside its figures. If it fails, it says how to write the page later.
void page_write_or_advise(const char *run);

#endif
