// Turning a run of the `tune` experiment into the table that `auto` reads.
#ifndef REPORT_TUNED_TABLE_H
#define REPORT_TUNED_TABLE_H

// Replaces the lines for the run's architecture in OPERATION/choices.inc under that folder.
void tuned_table_update(const char *run_folder, const char *folder);

#endif
