// Making a run the recorded one of its experiment, which the figures, the paper and the README are made from.
#ifndef STORE_RECORDED_RUNS_H
#define STORE_RECORDED_RUNS_H

// Copies the run into `data`, under its experiment's name. Fails unless it is a whole, verified run on a GPU.
void publish_run(const char *folder, const char *data);

#endif
