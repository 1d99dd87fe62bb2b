/* The times, error and memory of one variant of one library. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "library.h"
#include "reference.h"
#include "timer.h"

typedef enum clock_kind {
    EXECUTE, /* on device arrays */
    POINTS,  /* set points plus execute */
    HOST,    /* execute from host arrays to host arrays; GPU only */
    TOTAL,   /* from host arrays to host arrays, with making and destroying the plan */
    CLOCKS
} clock_kind;

extern const char *const clock_names[CLOCKS];

typedef struct measurement {
    trial run;
    const char *role; /* why it is reported: "default", "tuned" and so on */
    bool failed;
    double seconds[CLOCKS]; /* NaN where not measured */
    double error;           /* the largest after any clock; NaN if it gave up on all */
    double bytes;           /* on the device, for the plan and a call */
    gw_plan_info info;      /* Gridwave only */
} measurement;

/* Runs each clock whose effort has any samples. */
measurement measure(trial run, const reference *exact, const effort efforts[CLOCKS]);

#endif
