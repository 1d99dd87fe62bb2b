/* A GPU for each rank of a node. */
#include "mpi/ranks.h"

/* Deals the GPUs out in turn. Asking whether a GPU exists makes a CUDA context on it, so the search
 * runs down from GPU number `place`: a rank that has a GPU to itself then touches no other. */
static gw_device deal(int place) {
    gw_device_info info = {.size = sizeof info};
    for (int gpus = place + 1; gpus > 0; gpus--)
        if (gw_device_describe(GW_DEVICE_GPU0 + gpus - 1, &info) == GW_OK)
            return GW_DEVICE_GPU0 + place % gpus;
    return GW_DEVICE_CPU;
}

gw_status gw_mpi_choose_device(MPI_Comm comm, gw_device *device) {
    gw_ranks ranks;
    GW_TRY(gw_ranks_join(&ranks, comm));
    MPI_Comm node;
    int place = 0; /* among the ranks of this node */
    gw_status status = gw_mpi_status(
        MPI_Comm_split_type(ranks.comm, MPI_COMM_TYPE_SHARED, ranks.rank, MPI_INFO_NULL, &node));
    if (status == GW_OK) {
        MPI_Comm_rank(node, &place);
        MPI_Comm_free(&node);
        status = gw_check_pointer(device, "device");
    }
    if (status == GW_OK)
        *device = deal(place);
    status = gw_ranks_agree(&ranks, status, &(gw_terms){.call = GW_CALL_CHOOSE_DEVICE});
    gw_ranks_leave(&ranks);
    return status;
}
