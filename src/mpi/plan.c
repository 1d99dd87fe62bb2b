/* Each rank has a plan for its own points. Where the output is modes, the ranks sum theirs. */
#include "mpi/ranks.h"

#include "base/sizes.h"
#include "base/versioned.h"

#include <stdlib.h>

struct gw_mpi_plan {
    gw_ranks ranks;
    gw_plan *local;
    int type;
    gw_precision precision;
    int64_t modes[3]; /* 1 past the dimension */
    gw_options options;
    gw_plan_info info; /* as it was before the plan had points */
    bool has_points;
};

/* ---- Creating and destroying ---- */

static gw_status create_local(gw_mpi_plan *plan, int dim, const int64_t *modes,
                              const gw_options *options) {
    GW_TRY(gw_require(plan->type == 1 || plan->type == 2, "type", plan->type, "1 or 2"));
    GW_TRY(gw_versioned_read(&plan->options, sizeof plan->options, options, "options"));
    const gw_status status = gw_local_status(
        gw_plan_create(&plan->local, plan->type, plan->precision, dim, modes, options));
    GW_TRY(status);
    for (int axis = 0; axis < 3; axis++)
        plan->modes[axis] = axis < dim ? modes[axis] : 1;
    plan->info.size = sizeof plan->info;
    GW_TRY(gw_local_status(gw_plan_describe(plan->local, &plan->info)));
    return status;
}

static gw_status agree_on_problem(gw_mpi_plan *plan, int dim, gw_status status) {
    const gw_options *options = &plan->options;
    const gw_terms terms = {GW_CALL_CREATE,
                            {{"type", plan->type},
                             {"precision", plan->precision},
                             {"dim", dim},
                             {"modes[0]", (double)plan->modes[0]},
                             {"modes[1]", (double)plan->modes[1]},
                             {"modes[2]", (double)plan->modes[2]},
                             {"tolerance", options->tolerance},
                             {"sign", plan->info.sign},
                             {"mode_order", options->mode_order},
                             {"layout", options->layout},
                             {"spread_only", options->spread_only != 0},
                             {"spread_scale", options->spread_scale},
                             {"period[0]", options->period[0]},
                             {"period[1]", options->period[1]},
                             {"period[2]", options->period[2]},
                             {"oversampling", options->oversampling}}};
    return gw_ranks_agree(&plan->ranks, status, &terms);
}

static void release(gw_mpi_plan *plan) {
    gw_plan_destroy(plan->local);
    gw_ranks_leave(&plan->ranks);
}

gw_status gw_mpi_plan_create(gw_mpi_plan **plan, MPI_Comm comm, int type, gw_precision precision,
                             int dim, const int64_t *modes, const gw_options *options) {
    if (plan)
        *plan = NULL;
    /* The draft is on the stack, so that a rank that is out of memory can still tell the others. */
    gw_mpi_plan draft = {.type = type, .precision = precision};
    GW_TRY(gw_ranks_join(&draft.ranks, comm));
    gw_mpi_plan *made = malloc(sizeof *made);
    gw_status status = made ? gw_check_pointer(plan, "plan") : GW_OUT_OF_HOST_MEMORY;
    if (status == GW_OK)
        status = create_local(&draft, dim, modes, options);
    status = agree_on_problem(&draft, dim, status);
    if (plan && made && status >= GW_OK) {
        *made = draft;
        *plan = made;
    } else {
        release(&draft);
        free(made);
    }
    return status;
}

void gw_mpi_plan_destroy(gw_mpi_plan *plan) {
    if (plan)
        release(plan);
    free(plan);
}

/* ---- Using ---- */

gw_status gw_mpi_plan_set_points(gw_mpi_plan *plan, const gw_points *points) {
    GW_TRY(gw_check_pointer(plan, "plan"));
    const gw_status own = gw_local_status(gw_plan_set_points(plan->local, points, NULL));
    const gw_status status =
        gw_ranks_agree(&plan->ranks, own, &(gw_terms){.call = GW_CALL_SET_POINTS});
    plan->has_points = status >= GW_OK;
    return status;
}

static gw_status transform_share(gw_mpi_plan *plan, bool adjoint, int64_t batch, const void *input,
                                 void *output) {
    if (!plan->has_points)
        return GW_FAIL(GW_ERROR_STATE, "the plan has no points; set them first");
    GW_TRY(gw_local_status(
        (adjoint ? gw_plan_adjoint : gw_plan_execute)(plan->local, batch, input, output)));
    if (plan->info.device == GW_DEVICE_CPU)
        return GW_OK;
    return gw_local_status(gw_device_synchronize(plan->info.device, plan->options.stream));
}

static gw_status transform(gw_mpi_plan *plan, bool adjoint, int64_t batch, const void *input,
                           void *output) {
    GW_TRY(gw_check_pointer(plan, "plan"));
    const gw_terms terms = {adjoint ? GW_CALL_ADJOINT : GW_CALL_EXECUTE,
                            {{"batch", (double)batch}}};
    gw_status own = transform_share(plan, adjoint, batch, input, output);
    GW_TRY(gw_ranks_agree(&plan->ranks, own, &terms));
    if ((plan->type == 2) != adjoint)
        return GW_OK;
    const int64_t reals = 2 * batch * gw_product(plan->modes);
    GW_TRY(gw_ranks_sum(&plan->ranks, &own, plan->info.device, plan->precision, reals, output));
    return gw_ranks_agree(&plan->ranks, own, &terms);
}

gw_status gw_mpi_plan_execute(gw_mpi_plan *plan, int64_t batch, const void *input, void *output) {
    return transform(plan, false, batch, input, output);
}

gw_status gw_mpi_plan_adjoint(gw_mpi_plan *plan, int64_t batch, const void *input, void *output) {
    return transform(plan, true, batch, input, output);
}

gw_status gw_mpi_plan_describe(gw_mpi_plan *plan, gw_plan_info *info) {
    GW_TRY(gw_check_pointer(plan, "plan"));
    return gw_local_status(gw_plan_describe(plan->local, info));
}
