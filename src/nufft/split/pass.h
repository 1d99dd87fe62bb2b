/* One transform on its way through a split: run.c has the loops over the parts, and pass.c the two
 * steps of split.h for one part. */
#ifndef GW_NUFFT_SPLIT_PASS_H
#define GW_NUFFT_SPLIT_PASS_H

#include "device/progress.h"
#include "nufft/split/split.h"

/* It goes from side `from` to the other. */
typedef struct gw_split_pass {
    gw_context *context;
    gw_split *split;
    int from, sign;
    gw_selection arrays[2]; /* the caller's array of each side, with its factor */
    bool resident[2];
    bool is_piling;  /* the input's grid holds chunks that await their FFT */
    bool is_on_grid; /* the output's pipeline has transformed the present middle array */

    gw_share share;
    int64_t uses, all_uses; /* of chunks, so far and in the whole call */
} gw_split_pass;

/* Fills `middle` from a portion of the input, for group `other` of the output. From the modes, that
 * must be the middle array itself. If it is null, the chunk goes with the next one. */
gw_status gw_split_take(gw_split_pass *self, gw_portion portion, int64_t other, void *middle);

/* A portion of the output is a sum of terms, whose number `terms` matters for points. Gives term
 * number `term` from the middle array, which holds group `other` of the input. */
gw_status gw_split_give(gw_split_pass *self, gw_portion portion, int64_t other, int64_t term,
                        int64_t terms);

/* One of the split's buffers, for the present round of its traffic. */
static inline void *gw_pass_buffer(const gw_split_pass *self, int which) {
    return gw_split_buffer(self->split, which, self->split->traffic.parity);
}

static inline gw_extent gw_pass_extent(const gw_split_pass *self, int64_t length, int64_t depth) {
    return (gw_extent){self->split->problem->precision, length, 1, depth};
}

#endif
