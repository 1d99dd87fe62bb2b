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

/* For direct sums, in the unit of the rates around them. A step is one term in each lane of a CPU's
 * vector, or in each thread of a GPU's block. */
typedef struct gw_sum_rates {
    double call;    /* for each pass; 1e12 turns direct sums off */
    double phase;   /* for a step and each axis; its sine and cosine count as three more */
    double product; /* for each complex multiply-add of a step */
    double value;   /* for each one that a transform reads or writes */
} gw_sum_rates;

/* Nanoseconds on one thread. */
typedef struct gw_cpu_rates {
    double sort_point;      /* to place and sort one */
    double point;           /* to read or write a point's strength, and find its cells */
    double polynomial_step; /* these three are for one vector */
    double multiply_add;
    double patch_row;
    double box_byte; /* between a tile and the grid */
    gw_cpu_fft_rates fft;
    gw_sum_rates sum;
} gw_cpu_rates;

/* The times below are picoseconds of the whole GPU. These are for one kind of tile. */
typedef struct gw_tile_rates {
    double weights; /* for each point, and each cell of the window's width */
    double runs;    /* for each move to another bin */
    double sums;    /* for each point, and each cell of the tile */
} gw_tile_rates;

typedef struct gw_direction_rates {
    gw_tile_rates single_1d, double_1d, lanes_2d, split_2d, double_2d, lanes_3d, split_3d,
        double_3d;
    gw_tile_rates batched_2d, batched_3d; /* as split, for several transforms at once */
    gw_tile_rates real_split_3d, real_double_2d, real_double_3d;
    double stall;          /* for each slice that the last block waits for */
    double round;          /* for each point and axis */
    double traffic, touch; /* for each byte that the cache serves, and that memory does */
    double access, missed; /* to a strength out of order, and more if it misses the cache */
    double presort, slot;  /* for each byte of that pass, and of an access after it */
} gw_direction_rates;

typedef struct gw_direct_rates {
    double point, weights; /* for a result, and for each byte of its weights */
    double byte, line;     /* for each cell of a window: of its value, and of a warp's load */
    double conflict;       /* the share more for a load, where the grid's rows are whole lines */
    double traffic, touch; /* as for tiles */
    double missed;         /* for each byte that misses the cache, if the points are not sorted */
    double evicted, room;  /* for each byte of a large window, and the bytes that make it large */
    double waiting;        /* for a call, and each cell of the window */
    double ordered;        /* lines in a warp's load along a trajectory, for each slower axis */
} gw_direct_rates;

typedef struct gw_set_up_rates {
    double call, byte; /* for each byte of a point's position and bin */
} gw_set_up_rates;

typedef struct gw_gpu_rates {
    gw_direction_rates spread, interpolate;
    gw_direct_rates direct;
    gw_set_up_rates place, sort;
    double launch;                    /* for each kernel of gridding */
    double trajectory;                /* the share of their bounding box that ordered points fill */
    double crossing;                  /* the share of their strengths that sorting scatters */
    double cold;                      /* the share of a miss that a result's first write costs */
    double slow_double, slow_tensors; /* factors on a tile's arithmetic, without fast_arithmetic */
    double tail_warps;                /* on each processor, whose time a launch loses at its end */
    double tail_points;               /* the most that count for each of those warps */
    double clear, clear_missed;       /* for each byte of a grid, and more if it misses the cache */
    double single_turn, double_turn;  /* for each block at a cell, times sqrt(window's cells) */
    double crowd;                     /* the share of a turn that a crowd's accumulator adds */
    double gather, gather_missed;     /* for each result, and more if it misses the cache */
    double destination;               /* to find each point's, for the gather */
    double resident;                  /* blocks that a processor runs at once */
    struct {
        double launch;       /* for each pass */
        double byte, missed; /* for each byte that the cache serves, and that memory does */
        double segment;      /* bytes that each run of neighbouring lines costs more */
        double unaligned;    /* the share more, where runs do not start on sectors */
        double alone;        /* the share more, where a processor holds only one block */
        double stage;        /* for a wave of blocks, and each of its stages */
        double value;        /* for each value of a thread in those stages */
        double change;       /* for a pass with another kernel than the pass before */
        double code;         /* for each unit of the sum of a transform's different radices */
    } fft;
    gw_sum_rates sum;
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
