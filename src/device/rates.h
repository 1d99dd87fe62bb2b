/* The measured speeds that the cost models read. tuning/rates has their values, under the names
 * that they have here, and gridwave-tune fits them again (docs/tuning.md). */
#ifndef GW_DEVICE_RATES_H
#define GW_DEVICE_RATES_H

#include "base/status.h"

/* Nanoseconds on one thread, in a pass of the FFT. A bundle is a value of each line of a block. */
typedef struct gw_cpu_fft_rates {
    double block;        /* to start one */
    double copy;         /* of a bundle, to or from the buffer */
    double operation;    /* on a vector, in the butterflies */
    double spill;        /* for a bundle, and each doubling of the buffer past the level-1 cache */
    double far_byte;     /* copied, for each doubling of the arrays past the level-2 cache */
    double crowded_byte; /* of a long line, where strides crowd a block into a few sets of that
                            cache */
} gw_cpu_fft_rates;

/* Nanoseconds on one thread. */
typedef struct gw_cpu_rates {
    double sort_point;      /* to place and sort one */
    double point;           /* to read or write a point's strength, and find its cells */
    double polynomial_step; /* these three are for one vector */
    double multiply_add;
    double patch_row;
    double box_byte; /* between a tile and the grid */
    gw_cpu_fft_rates fft;
} gw_cpu_rates;

/* The times below are picoseconds of the whole GPU. These are for one point, with one kind of tile.
 */
typedef struct gw_tile_rates {
    double weights; /* for each cell of the window's width */
    double sums;    /* for each cell of the tile */
    double slides;  /* for each byte that slides */
    double touches; /* a factor on the time to fetch the cells that windows touch */
} gw_tile_rates;

typedef struct gw_direction_rates {
    gw_tile_rates single_1d, double_1d, lanes_2d, split_2d, double_2d, lanes_3d, split_3d,
        double_3d;
    double launch;  /* for a call */
    double fill;    /* for a call, and each cell of its tile */
    double shared;  /* a factor on the arithmetic of teams that share their weights */
    double access;  /* to a strength that misses the cache */
    double presort; /* for each byte of that pass */
} gw_direction_rates;

/* For one point of direct interpolation, and each byte of a value. */
typedef struct gw_direct_rates {
    double weights;
    double cells; /* for each cell of the window */
    double apart; /* more for each, where neighbours share nothing */
    double turns; /* for each, where the points are not sorted */
} gw_direct_rates;

typedef struct gw_gpu_rates {
    double byte;                      /* to or from memory, on a GPU whose memory_speed is 1 */
    double clear;                     /* for each byte of the grid */
    double slow_double, slow_tensors; /* factors on a tile's arithmetic, without fast_arithmetic */
    gw_direction_rates spread, interpolate;
    struct {
        gw_direct_rates single_1d, double_1d, single_2d, double_2d, single_3d, double_3d;
        double tall_bins; /* more for each cell and byte, in 2D bins of several rows */
        double waiting;   /* for a call, and each cell of the window */
        double missed;    /* for each cell that misses the cache, where the points are not sorted */
        double ordered;   /* a factor on their turns, where they follow a trajectory */
    } direct;
    struct {
        double point, line; /* for each result, and more where the bins' lines miss the cache */
        double set_up;      /* for each point */
    } gather;
    struct {
        double call, point;
    } place, sort;
    struct {
        double launch;        /* for a call */
        double copy;          /* for each byte of the grid, to or from the modes */
        double rows, columns; /* for each byte of a pass along axis 0, and along another */
        double unaligned;     /* a factor, where rows do not start on whole sectors */
    } fft;
} gw_gpu_rates;

typedef struct gw_rates {
    gw_cpu_rates cpu;
    gw_gpu_rates gpu;
} gw_rates;

/* One rate's name, such as "cpu.point", and its place in gw_rates. */
typedef struct gw_rate_name {
    const char *name;
    size_t offset;
} gw_rate_name;

extern const gw_rate_name gw_rate_names[]; /* ends with a null name */
extern const gw_rates gw_built_in_rates;

static inline double *gw_rate_at(gw_rates *rates, const gw_rate_name *which) {
    return (double *)((char *)rates + which->offset);
}

#define GW_RATES_HEADER "gridwave rates 1"

/* Replaces those of the rates that a file names. */
gw_status gw_read_rates(const char *path, gw_rates *rates);

/* The built-in rates, with those of the file that the environment variable GRIDWAVE_RATES named at
 * the first call. */
gw_status gw_find_rates(const gw_rates **rates);

#endif
