/* The ranks of a communicator, and how they stay in step.
 *
 * Before it exchanges any data, and before it returns, every rank takes part in an agreement. All
 * agreements are the same collective, so a rank that has failed, or has made another call than the
 * rest, meets them at their next one, wherever each of them is. Nobody is left waiting. */
#ifndef GW_MPI_RANKS_H
#define GW_MPI_RANKS_H

#include "base/status.h"
#include "gridwave/mpi.h"

#include <stdbool.h>

typedef struct gw_ranks {
    MPI_Comm comm; /* our own, on which errors return */
    int rank, size;
    bool cuda_aware;
    void *chunk; /* host memory through which a GPU's values pass; null until it is needed */
} gw_ranks;

/* gw_ranks_leave follows a success. */
gw_status gw_ranks_join(gw_ranks *ranks, MPI_Comm comm);
void gw_ranks_leave(gw_ranks *ranks);

/* Passes on the status of a call to libgridwave, and makes its message ours. */
gw_status gw_local(gw_status status);

/* The same for a call to MPI. */
gw_status gw_mpi_status(int code);

typedef enum gw_call {
    GW_CALL_AGREE,
    GW_CALL_CHOOSE_DEVICE,
    GW_CALL_CREATE,
    GW_CALL_SET_POINTS,
    GW_CALL_EXECUTE,
    GW_CALL_ADJOINT,
    GW_CALL_SOLVE,
    GW_CALL_SUM
} gw_call;

enum {
    GW_MAX_TERMS = 16
};

/* What must be the same on all ranks. The terms end at the first that has no name. */
typedef struct gw_terms {
    gw_call call;
    struct {
        const char *name;
        double value;
    } term[GW_MAX_TERMS];
} gw_terms;

/* Gives every rank the gravest of their statuses with its message, or an error if their terms
 * differ. */
gw_status gw_ranks_agree(gw_ranks *ranks, gw_status status, const gw_terms *terms);

/* Agrees on *status and, unless that is an error, sums `count` reals in place. They are in host
 * memory or on `device`, and no work on them is pending. The result is the same on all ranks.
 * *status is then this rank's own, for the next agreement. */
gw_status gw_ranks_sum(gw_ranks *ranks, gw_status *status, gw_device device, gw_precision precision,
                       int64_t count, void *values);

#endif
