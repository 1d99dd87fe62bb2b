/* Compares what the context's rates choose with the best that the sweep found. */
#ifndef TUNING_REPORT_H
#define TUNING_REPORT_H

#include "sweep.h"

void print_summary(const gw_context *context, const sweep *results, const char *title);

/* Every method of every trial, with its predicted and measured times, as CSV. */
void write_time_names(FILE *file);
void write_times(FILE *file, const gw_context *context, const sweep *results);

/* The rates of the context's device, under a comment. */
void write_rates(FILE *file, const gw_context *context, const char *origin);

#endif
