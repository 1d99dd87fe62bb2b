/* From samples to an image: the operators of a reconstruction, its solvers, and coil maps.
 *
 * An image u is an array of modes. Coil c sees it through a complex sensitivity map s_c of the same
 * shape, and measures its type 2 transform at points x_j, which have real weights w_j >= 0:
 *
 *   (E u)_cj = sum_k s_ck u_k exp(sign i k . x_j)      the samples that u would give
 *   A = sqrt(W) E                                      the operator, with W = diag(w)
 *
 * The samples of one image are a run of points for each coil, coil after coil. Nothing is
 * normalised. The conventions, options and rules for arrays are those of gridwave.h. */
#ifndef GRIDWAVE_RECON_H
#define GRIDWAVE_RECON_H

#include "../gridwave.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Scans ----------------------------------------------------------------------------------- */

enum {
    GW_MOST_RANK = 32,
    GW_MOST_CYCLES = 100
};

/* What is known of a scan beside its points. With all of it, an image has layers u_r, and
 *
 *   (E u)_cj = sum_r basis_fr sum_k s_ck u_rk exp(sign i (k . x_j + 2 pi field_k time_j))
 *
 * where f is the frame of point j. The layers of an image are arrays of modes, one after another.
 * Zero leaves out any field after `size`, and a null scan leaves out all. The arrays have the
 * precision of the samples, lie on the host or the device, and are free on return. */
typedef struct gw_scan {
    size_t size; /* sizeof(gw_scan) */

    /* A real for each point, 0 or more. A point of weight 0 is left out: its samples, coordinates
     * and time need not be finite. */
    const void *weights;

    /* Frame f has counts[f] points, 0 or more, which follow those of the frame before. `counts` is
     * in host memory. Without a basis, an image has a layer for each frame. */
    int64_t frames;
    const int64_t *counts;

    /* Up to GW_MOST_RANK functions of the frame, one after another, each of `frames` complex
     * values. An image then has a layer for each function, and frame f is the sum over r of
     * basis[r * frames + f] times layer r. */
    int64_t rank;
    const void *basis;

    /* Off-resonance: a real for each mode, in Hz, and a real for each point, in seconds. The range
     * of the one times that of the other may be up to GW_MOST_CYCLES. */
    const void *field_map, *times;
} gw_scan;

/* ---- Density compensation -------------------------------------------------------------------- */

/* Writes a positive real weight of `precision` for each point, on the host or the device, by
 * `iterations` (0 stands for 40) steps of Pipe and Menon's method. A weight is the share of the
 * period's volume that its point stands for, so that E^H W E without maps is close to the identity
 * on the frequencies that the points cover. No count of `modes` may be 0. Of the options, it reads
 * period, device, threads, stream and memory_limit. The result is complete on return. */
GW_API gw_status gw_density_weights(gw_precision precision, int dim, const gw_points *points,
                                    const int64_t *modes, int iterations, void *weights,
                                    const gw_options *options);

/* The same for a scan. Frames without a basis each get the weights that they would get alone. The
 * scan's own weights only say which points are left out, and those get 0. */
GW_API gw_status gw_scan_density_weights(gw_precision precision, int dim, const gw_points *points,
                                         const gw_scan *scan, const int64_t *modes, int iterations,
                                         void *weights, const gw_options *options);

/* ---- Coils ----------------------------------------------------------------------------------- */

enum {
    GW_MOST_COILS = 256 /* for the two functions here, and for gw_reconstruct without maps */
};

/* Estimates a map for each coil by ESPIRiT, from the samples near the origin, with all frames taken
 * together. That region must be about fully sampled, or else it gives GW_WARNING_MAPS. A pixel's
 * squared magnitudes sum to 1 over the coils, unless all those samples are 0. Of the scan's weights
 * it uses only which are 0. The options are those of the operator that will take the maps. Most of
 * the work is on the host, in up to 200 MB and a copy of those samples, which the memory limit does
 * not count. The result is complete on return. */
GW_API gw_status gw_estimate_maps(gw_precision precision, int dim, const gw_points *points,
                                  const gw_scan *scan, const int64_t *modes, int64_t coils,
                                  const void *samples, void *maps, const gw_options *options);

/* Finds the `kept` orthonormal mixtures of the coils that hold the most of their `count` samples
 * each, strongest first: compressed[v][j] = sum_c matrix[v * coils + c] samples[c][j]. A sample
 * that is not finite does not count, and spoils its point in every mixture. `matrix` may be null.
 * Of the options, it reads device, threads, stream and memory_limit. The result is complete on
 * return. */
GW_API gw_status gw_compress_coils(gw_precision precision, int64_t count, int64_t coils,
                                   int64_t kept, const void *samples, void *compressed,
                                   void *matrix, const gw_options *options);

/* ---- The operator ---------------------------------------------------------------------------- */

typedef struct gw_operator gw_operator;

/* Makes an operator on images of `modes`, with the options of a plan of type 2 other than
 * spread_only. With `coils` 0 it takes no maps, and acts as one coil of unit sensitivity; only then
 * does options->batch matter. On an error *op is null. */
GW_API gw_status gw_operator_create(gw_operator **op, gw_precision precision, int dim,
                                    const int64_t *modes, int64_t coils, const gw_options *options);

/* As gw_plan_set_points. `weights` is null for ones, or holds a real of the operator's precision
 * for each point, on the host or the device; the operator keeps its own copy. A weight that is
 * negative or not finite is GW_ERROR_ARGUMENT. A weight of 0 leaves its point out, even if its
 * samples or coordinates are not finite. */
GW_API gw_status gw_operator_set_points(gw_operator *op, const gw_points *points,
                                        const void *weights);

/* The same, with all that a scan may have. It replaces the whole of an earlier one. */
GW_API gw_status gw_operator_set_scan(gw_operator *op, const gw_points *points,
                                      const gw_scan *scan);

typedef enum gw_ownership {
    GW_COPY = 0,  /* the array is free on return */
    GW_BORROW = 1 /* an array on the operator's device is read in place, at no cost in time or
                     memory, and must outlast the work that uses it; any other is copied */
} gw_ownership;

/* Gives the operator its maps, or new ones, before or after the points: an array of modes for each
 * coil. After GW_ERROR_ARGUMENT it still has its previous maps; after any other error it has none.
 */
GW_API gw_status gw_operator_set_maps(gw_operator *op, const void *maps, gw_ownership ownership);

/* These four map `batch` images or sets of samples, and take arrays as gw_plan_execute does. Coils
 * go through a group at a time, so memory does not grow with their number. Before the operator has
 * its points and maps, they give GW_ERROR_STATE. */

/* samples = A image */
GW_API gw_status gw_operator_forward(gw_operator *op, int64_t batch, const void *images,
                                     void *samples);

/* image = A^H samples */
GW_API gw_status gw_operator_adjoint(gw_operator *op, int64_t batch, const void *samples,
                                     void *images);

/* image = E^H W samples: with density weights, the gridded image of samples as measured. */
GW_API gw_status gw_operator_grid(gw_operator *op, int64_t batch, const void *samples,
                                  void *images);

/* How A^H A is applied. */
typedef enum gw_form {
    GW_FORM_AUTO = 0,    /* the quicker of those that fit the memory */
    GW_FORM_DIRECT = 1,  /* A and then A^H */
    GW_FORM_TOEPLITZ = 2 /* a convolution by FFTs of twice the size, which visits no point */
} gw_form;

/* output = A^H A input. The first use of the Toeplitz form after new points computes its kernel,
 * which allocates and waits. */
GW_API gw_status gw_operator_normal(gw_operator *op, gw_form form, int64_t batch, const void *input,
                                    void *output);

/* Describes the transform inside the operator. `bytes` is all that the operator holds, the
 * solver's four images included once it has run. */
GW_API gw_status gw_operator_describe(gw_operator *op, gw_plan_info *info);

/* Waits for the operator's work and frees it. A null operator is ignored. */
GW_API void gw_operator_destroy(gw_operator *op);

/* ---- The solver ------------------------------------------------------------------------------ */

/* Callbacks run on the thread that called the solver. They must not destroy the operator; any other
 * call on it from there gives GW_ERROR_STATE. One that leaves by an exception or a longjmp leaves
 * the operator fit only to be destroyed, by the same thread. */

/* Told of each iteration, counted from 1, and of no number twice, even if the solver starts again.
 * A nonzero result cancels the rest. */
typedef int gw_progress(void *state, int iteration, double residual);

/* Replaces `count` reals of `precision` by their sums over all processes, the same in each, as
 * MPI_Allreduce does in place. They are in the memory of `device`, which is the operator's or the
 * CPU, and no work on them is pending, before or after. An error ends the solver with that status,
 * and with no further sum. */
typedef gw_status gw_sum(void *state, gw_device device, gw_precision precision, int64_t count,
                         void *values);

/* The proximal step of a penalty R of the caller's own. It replaces the values v in `image` by the
 * u that minimises R(u) + |u - v|^2 / (2 step). That array is the caller's own result, or the
 * present problem's part of it, and no work on it is pending, before or after. An error ends the
 * solver with that status. */
typedef gw_status gw_proximal(void *state, void *image, double step);

enum {
    GW_SOLVER_ITERATIONS = 100
};

/* As with gw_options, zero is the default of every field after `size`, and null means all of them.
 */
typedef struct gw_solver_options {
    size_t size; /* sizeof(gw_solver_options) */

    /* The solver stops at a residual of `tolerance`, or after `iterations`. The defaults are 1e-4
     * and GW_SOLVER_ITERATIONS; if only `iterations` is given, there is no tolerance. */
    double tolerance;
    int iterations;

    gw_form form;
    double regularization; /* lambda >= 0 */
    int warm_start;        /* nonzero starts from the values in `image`, and zero from zeros */

    /* Null, or host memory with room for the residual after each iteration that is allowed. */
    double *history;

    gw_progress *progress;
    void *progress_state;

    /* Solves one problem over several processes, each with an operator on its share of the points
     * (which may be none) or of the coils. All call the solver together, with the same
     * regularization and starting image, and all get the image. They stop together: if one is
     * cancelled all are, and if one fails the others return GW_ERROR_REMOTE. */
    gw_sum *sum;
    void *sum_state;

    /* Problems that are solved one after another, each with its samples and its image. Default 1.
     * Each counts its iterations from 1, and has its own run of the history, in which NaN follows
     * its last iteration. Those after a cancelled or a failed one are not begun. A batch of several
     * takes no `sum`. */
    int64_t batch;

    /* The weights of three penalties, each 0 or more: see gw_operator_solve. */
    double total_variation, temporal_variation, wavelets;

    gw_proximal *proximal;
    void *proximal_state;

    /* Nonzero chooses the weight of the wavelets and, for frames without a basis, of the temporal
     * variation, from the noise in the samples. Those given above are then not used. */
    int usual_penalties;
} gw_solver_options;

/* Of a batch, it has the most iterations and the largest residual. */
typedef struct gw_solver_info {
    size_t size;     /* the caller sets this to sizeof(gw_solver_info) */
    int iterations;  /* that were done, and entered in the history */
    gw_form form;    /* that was used */
    double residual; /* of the image returned */
} gw_solver_info;

/* Finds the image u that minimises
 *
 *   sum_cj w_j |(E u)_cj - samples_cj|^2 + lambda sum_k |u_k|^2
 *
 * by conjugate gradients on (A^H A + lambda) u = b, where b = E^H W samples. The samples are as
 * measured, not weighted. A residual is |b - (A^H A + lambda) u| / |b|. Either array may be on the
 * host or the device, and the result is complete on return. `info` may be null.
 *
 * The solver also stops when the errors of the transform leave it no way forward, which happens
 * only at residuals near or under the operator's own tolerance.
 *
 * On a problem that the samples hardly determine, the Toeplitz form amplifies its own error. If
 * GW_FORM_AUTO chose that form and this sets in, the solver starts again in the direct form, with
 * all of its iterations. The history and `info` are then those of the second descent.
 *
 * With a penalty, the method is FISTA, and these are added to the sum:
 *
 *   total_variation      the length of each pixel's differences to the next along every axis
 *   temporal_variation   the magnitude of each pixel's difference to the next frame; needs frames,
 *                        and no basis
 *   wavelets             the magnitude of each Haar wavelet's coefficient
 *   proximal             the caller's R
 *
 * The first three are summed over the image, and multiplied by their weight and by the root mean
 * square of b, so that the same weight suits samples of any size. An iteration shrinks the wavelets
 * at all their shifts and takes the mean, then takes the caller's step, and then that of both
 * variations. So with wavelets, or with two of these three steps, the image is only near the
 * minimum. The residual is the relative change of the image in an iteration, and there is a warning
 * only for a tolerance that was asked for. FISTA keeps its form, and takes no `sum`. Pixels in
 * which every map is 0 come back as 0.
 *
 *   GW_WARNING_CONVERGENCE   the tolerance was not met; the image is the latest iterate
 *   GW_WARNING_CANCELLED     `progress` asked to stop; the image is the latest iterate
 *   GW_ERROR_ARGUMENT        also if a sample of nonzero weight, a map or the starting image is not
 *                            finite
 *
 * After an error the failed problem's image is unchanged, unless there is a `proximal`. */
GW_API gw_status gw_operator_solve(gw_operator *op, const void *samples, void *image,
                                   const gw_solver_options *options, gw_solver_info *info);

/* ---- All in one call ------------------------------------------------------------------------- */

/* Makes an operator for the scan, and solves with it as gw_operator_solve does. What is left out is
 * supplied:
 *
 *   the scan's weights   density weights; also in place of a mask, which is some 0s and the rest 1s
 *   `maps`               for 2 coils or more, those of gw_estimate_maps, from the first problem
 *                        that gives any but 0
 *   `solver`             options with `usual_penalties`
 *   options->tolerance   1e-4
 *
 * With no period in the options, the farthest coordinate must be between 1.1 and 7 in magnitude, as
 * it is for a scan in radians. This catches a trajectory in another unit. Points of weight 0 and
 * axes of one mode do not count.
 *
 * It passes GW_WARNING_MAPS on. If the solver has a warning too, the status is the solver's, and
 * the message has both.
 *
 * `info` and `op` may be null. Otherwise *op is the operator, with its weights and its
 * own or borrowed maps, or null if none could be made. The caller destroys it, whatever the result.
 * It is set before any callback runs, so give `op` if one may leave by an exception. */
GW_API gw_status gw_reconstruct(gw_precision precision, int dim, const gw_points *points,
                                const gw_scan *scan, const int64_t *modes, int64_t coils,
                                const void *samples, const void *maps, void *image,
                                const gw_solver_options *solver, gw_solver_info *info,
                                const gw_options *options, gw_operator **op);

#ifdef __cplusplus
}
#endif

#endif
