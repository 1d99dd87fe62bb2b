/* Sums an array over the ranks, a chunk at a time. All ranks cut the same chunks, whether or not
 * theirs pass through host memory, so CPUs and GPUs may be mixed. */
#include "mpi/ranks.h"

#include "base/sizes.h"

#include <stdlib.h>

/* Long enough to hide a network's latency, and short enough for MPI's buffers and int counts. */
static const size_t CHUNK_BYTES = (size_t)8 << 20;

/* After a failure this rank copies no more, but still takes part in every reduction. */
static void copy(gw_status *status, gw_device device, void *to, const void *from, size_t bytes) {
    if (*status >= GW_OK)
        *status = gw_local_status(gw_device_copy(device, to, from, bytes));
}

gw_status gw_ranks_sum(gw_ranks *ranks, gw_status *status, gw_device device, gw_precision precision,
                       int64_t count, void *values) {
    const bool via_host = device != GW_DEVICE_CPU && !ranks->cuda_aware;
    if (*status >= GW_OK && via_host && !ranks->chunk) {
        ranks->chunk = calloc(1, CHUNK_BYTES);
        *status = ranks->chunk ? GW_OK : GW_OUT_OF_HOST_MEMORY;
    }
    const gw_terms terms = {
        GW_CALL_SUM, {{"precision", precision}, {"the count of reals to sum", (double)count}}};
    GW_TRY(gw_ranks_agree(ranks, *status, &terms));

    const size_t real_bytes = gw_real_bytes(precision);
    const int64_t most = (int64_t)(CHUNK_BYTES / real_bytes);
    for (int64_t first = 0; first < count && ranks->size > 1; first += most) {
        const int64_t reals = gw_min(most, count - first);
        char *part = (char *)values + (size_t)first * real_bytes;
        if (via_host)
            copy(status, device, ranks->chunk, part, (size_t)reals * real_bytes);
        GW_TRY(gw_mpi_status(MPI_Allreduce(MPI_IN_PLACE, via_host ? ranks->chunk : part, (int)reals,
                                           precision == GW_SINGLE ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM,
                                           ranks->comm)));
        if (via_host)
            copy(status, device, part, ranks->chunk, (size_t)reals * real_bytes);
    }
    return GW_OK;
}
