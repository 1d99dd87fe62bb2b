/* Gridwave: non-uniform fast Fourier transforms on NVIDIA GPUs and CPUs.
 *
 * For points x_j, strengths c_j and modes f_k in one to three dimensions:
 *
 *   type 1   f_k = sum_j c_j exp(sign i k . x_j)      points to modes
 *   type 2   c_j = sum_k f_k exp(sign i k . x_j)      modes to points
 *   type 3   f_k = sum_j c_j exp(sign i s_k . x_j)    points to arbitrary frequencies s_k
 *
 * On an axis of N modes, k runs over the integers from -floor(N/2) to ceil(N/2) - 1. Nothing is
 * normalised. Complex values are interleaved (real, imaginary), as C, C++ and CUDA store them. The
 * transforms of a batch lie one after another in memory.
 *
 * Every function may be called from any thread. Calls on one plan take turns, but none may overlap
 * its destruction. No function prints, resets a GPU or leaves the current GPU changed, and none
 * aborts. The child of a fork may use the CPU, and CPU plans that were idle; it has no GPU if its
 * parent asked for one. Once a program has reset a GPU, the plans on it give GW_ERROR_DEVICE, and
 * can be destroyed.
 *
 * Later releases of the same major version keep every function, constant and field of these
 * headers. They may add statuses, and fields at the end of a struct that starts with `size`. */
#ifndef GRIDWAVE_H
#define GRIDWAVE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GW_VERSION_MAJOR 0
#define GW_VERSION_MINOR 2
#define GW_VERSION_PATCH 0

#if defined(_WIN32) && defined(GW_BUILDING_DLL)
#define GW_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define GW_API __attribute__((visibility("default")))
#else
#define GW_API
#endif

/* The version of the library that is running, as "major.minor.patch". */
GW_API const char *gw_version(void);

/* ---- Status ---------------------------------------------------------------------------------- */

/* Errors are negative. Warnings are positive, and the call has done its work. */
typedef enum gw_status {
    GW_OK = 0,
    GW_WARNING_TOLERANCE = 1,   /* the tolerance is out of reach; the message gives the nearest */
    GW_WARNING_CONVERGENCE = 2, /* a solver stopped short of its tolerance */
    GW_WARNING_CANCELLED = 3,   /* a callback stopped the work early */
    GW_WARNING_MAPS = 4,        /* estimated coil maps are likely wrong (gridwave/recon.h) */
    GW_ERROR_ARGUMENT = -1,     /* an argument or option is invalid */
    GW_ERROR_POINTS = -2,       /* a coordinate is NaN or infinite */
    GW_ERROR_STATE = -3,        /* the plan has no points yet */
    GW_ERROR_MEMORY = -4,       /* out of memory, or over the memory limit */
    GW_ERROR_NO_GPU = -5,       /* a GPU was asked for and cannot be used */
    GW_ERROR_DEVICE = -6,       /* CUDA or an FFT library failed */
    GW_ERROR_REMOTE = -7,       /* another process failed, or cannot be reached */
    GW_ERROR_INTERRUPTED = -8   /* the options' monitor stopped the call */
} gw_status;

/* The cause of this thread's latest error or warning, valid until its next call to the library.
 * Indices in it count from 0, and are written as in "index 3", "modes[2]" or "GPU 0". */
GW_API const char *gw_message(void);

/* ---- Options --------------------------------------------------------------------------------- */

typedef enum gw_precision {
    GW_SINGLE = 1,
    GW_DOUBLE = 2
} gw_precision;

/* Where work runs. A request for a GPU never falls back to the CPU. */
typedef int gw_device;
enum {
    GW_DEVICE_AUTO = 0, /* the current GPU if one can be used, else the CPU */
    GW_DEVICE_CPU = 1,
    GW_DEVICE_GPU = 2,  /* the calling thread's current GPU */
    GW_DEVICE_GPU0 = 16 /* GW_DEVICE_GPU0 + n is the GPU with CUDA ordinal n */
};

typedef enum gw_mode_order {
    GW_ORDER_CENTERED = 0, /* k ascends from -floor(N/2) */
    GW_ORDER_FFT = 1       /* k = 0, 1, ..., ceil(N/2) - 1, then -floor(N/2), ..., -1 */
} gw_mode_order;

typedef enum gw_layout {
    GW_FIRST_AXIS_FASTEST = 0, /* as in MATLAB and Fortran */
    GW_LAST_AXIS_FASTEST = 1   /* as in C, NumPy and Lisp */
} gw_layout;

/* The side of a type 1 or 2 that is real. As an input it is an array of reals. As an output it is
 * the real part of the complex result. */
typedef enum gw_real_side {
    GW_COMPLEX = 0,
    GW_REAL_POINTS = 1, /* the values at the points */
    GW_REAL_MODES = 2
} gw_real_side;

/* Lets a program stop a long call, as for Ctrl-C. It runs on the thread that made the call, about
 * five times a second and no more often, and must return. It must not use the plan that is at work.
 *
 * A nonzero result ends the call with GW_ERROR_INTERRUPTED. The output is then undefined, and the
 * plan stays usable; if it was being given points, it has none. */
typedef int gw_monitor(void *state);

/* For a monitor to call: about how much of its call's work is done, from 0 to 1. */
GW_API double gw_share_done(void);

/* Gives a GPU plan its memory, as from a framework's pool. The functions are called from whichever
 * thread uses or frees the plan, with `device` current, and must not use that plan. `stream` is the
 * plan's, or else a passing one of the library's, whose work ends before the call to the library
 * does. So a block may come back on another stream than it was taken for. */
typedef struct gw_allocator {
    /* Returns memory that is aligned to 256 bytes and free for work queued on `stream` from now on,
     * or null if there is none. */
    void *(*allocate)(void *state, gw_device device, void *stream, size_t bytes);
    /* Takes it back. Work that is already queued on `stream` may still use it. */
    void (*release)(void *state, gw_device device, void *stream, void *array);
    void *state;
} gw_allocator;

/* Zero is the default of every field after `size`, and a null pointer to options means all of them:
 *
 *   gw_options options = {.size = sizeof options, .tolerance = 1e-9}; */
typedef struct gw_options {
    size_t size; /* sizeof(gw_options), by which later releases recognise this layout */

    /* Bound on the relative l2 error of each transform, for generic data, taking the points as
     * exact. Default 1e-6. About 1e-6 is reachable in single precision and 1e-13 in double. */
    double tolerance;

    int sign; /* +1 or -1. Default: +1 for types 1 and 3, -1 for type 2. */

    gw_mode_order mode_order; /* no effect on type 3 */
    gw_layout layout;         /* of the array of modes; no effect on type 3 */

    /* Nonzero leaves out the FFT and the deconvolution: type 1 only spreads onto a periodic grid
     * with modes[axis] nodes, and type 2 only interpolates from it. Node n lies at
     * period * (n / N - 1/2) in centred order and at period * n / N in FFT order. The window has
     * unit integral, and its shape follows from `tolerance` and `oversampling` (default 2). */
    int spread_only;

    /* The period of each axis for types 1 and 2: the phase is 2 pi k x / period. Default 2 pi.
     * Coordinates may lie anywhere and are folded. */
    double period[3];

    /* The batch that the plan is sized for, and the batch of a one-shot call. Default 1. A plan
     * takes any batch, and is fastest on this one. */
    int64_t batch;

    gw_device device;

    /* Most CPU threads to use. Default: OMP_NUM_THREADS if that is set, and otherwise the cores
     * that the process may run on. */
    int threads;

    /* The cudaStream_t that orders all of a GPU plan's work. It belongs to the primary context of
     * the plan's GPU, and outlasts the plan. A plan on cudaStreamPerThread stays with one thread.
     * Default: the legacy default stream. */
    void *stream;

    /* Most bytes that the plan may hold on its device. Default: all there are. A transform that
     * needs more is split into parts. A GPU plan may then wait, and no graph can capture it. */
    size_t memory_limit;

    /* Least ratio of fine grid to modes on each axis, from 1.125 to 4. A plan takes up to an eighth
     * more if the tolerance needs it. Default: the fastest that meets the tolerance. */
    double oversampling;

    /* With `spread_only`, a factor on the window, from 1e-6 to 1e6. Default 1. */
    double spread_scale;

    /* Watches every call on the plan. A GPU cannot drop work that is queued, so with a monitor a
     * call on device arrays waits for its stream after each fifth of a second of work or so, unless
     * it is being captured. Default: none. */
    gw_monitor *monitor;
    void *monitor_state;

    /* Nonzero is for a plan of gw_plan_create or gw_fft_create that serves one call, as those of
     * the one-shot calls do. Destroying it does not wait, and leaves it in a cache, from which the
     * next plan with the same arguments is taken. It reads points on a GPU in the order of its
     * stream, which must last until its work is done. See gw_clear_cache. */
    int cached;

    /* Nonzero gives each transform the same bits in every run on the same device with the same
     * options, whatever the batch and whatever the plan did before. On a GPU, spreading then takes
     * longer, and two more fine grids, which a type 2 allocates at its first adjoint. Laplace sums
     * do not read it. */
    int repeatable;

    /* Nonzero lets a GPU plan of type 1 or 2 take new points without a wait: see
     * gw_plan_set_points. A one-shot call on device arrays then only enqueues its work. */
    int asynchronous;

    /* Nonzero is for gw_plan_to_grid and gw_plan_from_grid. */
    int keeps_grid;

    /* Its state outlasts the plan, and a cached plan's stay in the cache. A CPU plan does not read
     * it. Default: the library's own pool, which allocates and frees in the order of the stream. */
    gw_allocator allocator;

    /* For plans and one-shot calls of types 1 and 2. Where the grid is a large part of the work,
     * a real transform uses a grid of half the size. */
    gw_real_side real;

    /* Nonzero, with real points, keeps half of the modes, as a real FFT does: k = 0 to floor(N/2)
     * along the fastest axis, in any mode order. Type 2 counts those with 0 < k < N/2 twice. */
    int half_modes;
} gw_options;

/* Coordinate `a` of point `j` is axis[a][j * stride[a]]. The arrays are all in host memory or, for
 * a GPU plan, all on its GPU. Their precision need not be the plan's. */
typedef struct gw_points {
    int64_t count;
    gw_precision precision;
    const void *axis[3]; /* entries past the plan's dimension are not read */
    int64_t stride[3];   /* in elements, of either sign; 0 stands for 1 */
} gw_points;

/* ---- Plans ----------------------------------------------------------------------------------- */

typedef struct gw_plan gw_plan;

/* Makes a plan for a transform of `type` 1, 2 or 3 in `dim` dimensions on data of `precision`.
 * `modes` holds `dim` counts, each 0 or more; type 3 does not read it. On an error *plan is null.
 * With GW_WARNING_TOLERANCE the plan is made, and works to the tolerance that it can reach. */
GW_API gw_status gw_plan_create(gw_plan **plan, int type, gw_precision precision, int dim,
                                const int64_t *modes, const gw_options *options);

/* Gives the plan its points, or new ones; chooses the window and the fine grid, and allocates all
 * that device arrays need. `frequencies` is for type 3 and null otherwise. The plan keeps its own
 * copy, so the arrays are free on return: a GPU plan waits for its stream here. After
 * GW_ERROR_ARGUMENT or GW_ERROR_POINTS the plan still has its previous points; after any other
 * error it has none.
 *
 * GW_WARNING_TOLERANCE means that these points put the tolerance further out of reach than
 * gw_plan_create said. More than 2^31 - 1 points go through a GPU in parts.
 *
 * An `asynchronous` GPU plan of type 1 or 2 reads device arrays in the order of its stream. If
 * there are as many points as before, the call neither waits nor allocates. It may be captured in a
 * CUDA graph with any number, and each replay reads the arrays afresh. The new points replace the
 * old ones for the plan's graphs too, unless their number differs. A coordinate that is not finite
 * spoils the results, and does no other harm. Once the GPU has met it, the plan's next call gives
 * GW_ERROR_POINTS, and leaves the plan with no points. */
GW_API gw_status gw_plan_set_points(gw_plan *plan, const gw_points *points,
                                    const gw_points *frequencies);

/* As gw_plan_set_points, for a batch of type 1 or 2 whose `items` transforms each have points of
 * their own. Item i has counts[i] of them, 0 or more, which follow those of item i - 1 in `points`;
 * `counts` is in host memory and sums to points->count. The items' strengths lie one after another
 * in the same way, and so do their arrays of modes.
 *
 * The batch of each later call is `items`, or a multiple of it that goes through the items again
 * for each further set of data. The tolerance holds for every item. */
GW_API gw_status gw_plan_set_ragged_points(gw_plan *plan, const gw_points *points, int64_t items,
                                           const int64_t *counts);

/* Replaces options.period, from the next points on. `period` holds `dim` values. */
GW_API gw_status gw_plan_set_period(gw_plan *plan, const double *period);

/* Computes `batch` transforms. `input` is left alone and `output` is overwritten; they must not
 * overlap, and one with no elements may be null.
 *
 * A CPU plan takes host arrays. A GPU plan tells host arrays from device arrays by itself, and
 * takes any mix. Managed memory counts as the device's, and an array there must be aligned to one
 * complex value. With both on the device, the call only enqueues work on the plan's stream and does
 * not wait, so it may be captured in a CUDA graph. With either on the host it returns when the work
 * is done. It allocates nothing for device arrays, with one exception: given many times the batch
 * that it is sized for, a small plan adapts to that once, unless it is being captured. That may
 * wait too.
 *
 * A graph is valid until the plan is destroyed, and always transforms at the points that it was
 * captured with. If the plan gets new ones it keeps the old as well, within its memory limit, and
 * frees them at the first change of points after the graph is gone.
 *
 * A GPU plan may leave part of sorting new points to its first or second call in each direction.
 * Such a call does wait if it is captured: it sorts at once, so that the graph holds the transform
 * alone.
 *
 * Values are not checked: one that is not finite may spoil its own transform, and no other. */
GW_API gw_status gw_plan_execute(gw_plan *plan, int64_t batch, const void *input, void *output);

/* As gw_plan_execute, for the conjugate transpose: `input` has the shape of execute's output. */
GW_API gw_status gw_plan_adjoint(gw_plan *plan, int64_t batch, const void *input, void *output);

/* Takes modes to the points, as a type 2 or the adjoint of a type 1, and gives the derivatives of
 * the result by each point's coordinates, and the result itself unless `values` is null. Both are
 * real if the points' side is. The tolerance holds for the gradient as a whole.
 *
 * For each transform, `gradient` is an array of M points by `dim` axes in the plan's layout. So by
 * default the M derivatives along one axis follow one another. Arrays are taken as in
 * gw_plan_execute, except that the first call after new points may allocate. */
GW_API gw_status gw_plan_gradient(gw_plan *plan, int64_t batch, const void *modes, void *values,
                                  void *gradient);

/* Its adjoint: the modes of dipoles at the points, plus those of `strengths` unless that is null.
 */
GW_API gw_status gw_plan_gradient_adjoint(gw_plan *plan, int64_t batch, const void *strengths,
                                          const void *dipoles, void *modes);

/* The two halves of gw_plan_execute, for a plan of type 1 or 2 with `keeps_grid`. It holds the fine
 * grids of options.batch transforms from one to the other, while its points change.
 *
 *   type 1   to_grid adds strengths at the present points to the grids. from_grid gives the modes
 *            of all that was added, and empties the grids. In between, execute and adjoint fail.
 *   type 2   to_grid transforms modes. from_grid gives their values at the present points, as often
 *            as wanted, until the next to_grid, execute, adjoint or gradient.
 *
 * No set of points may be ragged, and the calls of type 1 cannot be captured in a graph. Magnitudes
 * must lie from about 1e-19 to 1e19 in single precision, and 1e-154 to 1e154 in double. */
GW_API gw_status gw_plan_to_grid(gw_plan *plan, const void *input);
GW_API gw_status gw_plan_from_grid(gw_plan *plan, void *output);

/* What a plan chose. The fields from `width` on are 0 while it has no points or nothing to sum. For
 * type 3, the window and the grid are those of the type 2 inside it. A plan that sums directly has
 * neither: its width, grid and oversampling are 0. */
typedef struct gw_plan_info {
    size_t size;      /* the caller sets this to sizeof(gw_plan_info) */
    gw_device device; /* GW_DEVICE_CPU or GW_DEVICE_GPU0 + n */
    int sign;
    double tolerance; /* as asked for, or what is reached where that is larger */
    size_t bytes;     /* held on the plan's device */
    int threads;      /* the most that it uses */
    int width;        /* of the window, in cells of the fine grid */
    int64_t grid[3];  /* cells of the fine grid on each axis; 1 past the plan's dimension */
    int64_t group;    /* transforms of a batch that go through together */
    double oversampling;
    double expected_error; /* the typical relative l2 error */
    int64_t parts;         /* over 1 if it was split to fit; the fields above are then one part's */
} gw_plan_info;

GW_API gw_status gw_plan_describe(gw_plan *plan, gw_plan_info *info);

/* Waits for the plan's work and frees it. A null plan is ignored. */
GW_API void gw_plan_destroy(gw_plan *plan);

/* ---- One-shot calls -------------------------------------------------------------------------- */

/* Frees the cached plans, and the idle memory of the library's pools on GPUs. The cache holds at
 * most eight plans, and 1 GiB in all, and empties itself before the library would run out of
 * memory. A plan that a CUDA graph has captured stays beside those until the graph is gone. */
GW_API void gw_clear_cache(void);

/* Each computes options->batch transforms with a cached plan. The result is complete on return, on
 * any device, unless the call is `asynchronous`. */
GW_API gw_status gw_type1(gw_precision precision, int dim, const gw_points *points,
                          const int64_t *modes, const void *input, void *output,
                          const gw_options *options);
GW_API gw_status gw_type2(gw_precision precision, int dim, const gw_points *points,
                          const int64_t *modes, const void *input, void *output,
                          const gw_options *options);
GW_API gw_status gw_type3(gw_precision precision, int dim, const gw_points *points,
                          const gw_points *frequencies, const void *input, void *output,
                          const gw_options *options);

/* Type 1 or 2 on the items of gw_plan_set_ragged_points. The batch is `items`. */
GW_API gw_status gw_ragged(int type, gw_precision precision, int dim, const gw_points *points,
                           int64_t items, const int64_t *counts, const int64_t *modes,
                           const void *input, void *output, const gw_options *options);

/* ---- The uniform FFT ------------------------------------------------------------------------- */

/* On each axis of N values, out_k = sum_n in_n exp(direction 2 pi i k n / N), with k and n from 0
 * to N - 1. Of the options, it reads layout, batch, device, threads, stream and memory_limit.
 * A GPU can be used for it only if cuFFT is installed, whose tables are outside the limit. */

typedef enum gw_direction {
    GW_FORWARD = -1,
    GW_INVERSE = 1
} gw_direction;

/* Which direction is divided by the number of values in a transform. */
typedef enum gw_norm {
    GW_NORM_NONE = 0,     /* neither, as in FFTW and cuFFT */
    GW_NORM_BACKWARD = 1, /* the inverse, as in MATLAB and NumPy */
    GW_NORM_FORWARD = 2,
    GW_NORM_ORTHO = 3 /* both, by its square root */
} gw_norm;

typedef struct gw_fft_plan gw_fft_plan;

/* Makes a plan for complex arrays of `dim` sizes, each 0 or more. On an error *plan is null. */
GW_API gw_status gw_fft_create(gw_fft_plan **plan, gw_precision precision, int dim,
                               const int64_t *sizes, gw_norm norm, const gw_options *options);

/* Takes arrays as gw_plan_execute does, except that `output` may also be `input` itself. A batch
 * other than options->batch is planned on its first use, which allocates and waits. */
GW_API gw_status gw_fft_execute(gw_fft_plan *plan, gw_direction direction, int64_t batch,
                                const void *input, void *output);

/* Fills in `device`, `threads`, `group` and `bytes`, and zeros the rest. Here `bytes` includes a
 * generous estimate of the FFT library's tables, which for a length with a large prime factor are
 * several times the size of an array. It may grow with a call. */
GW_API gw_status gw_fft_describe(gw_fft_plan *plan, gw_plan_info *info);

/* Waits for the plan's work and frees it. A null plan is ignored. */
GW_API void gw_fft_destroy(gw_fft_plan *plan);

/* Computes options->batch transforms with a cached plan, as gw_type1 does. */
GW_API gw_status gw_fft(gw_precision precision, int dim, const int64_t *sizes, gw_norm norm,
                        gw_direction direction, const void *input, void *output,
                        const gw_options *options);

/* ---- Devices --------------------------------------------------------------------------------- */

/* These let a program keep arrays on a GPU without using CUDA itself. Memory from cudaMalloc or
 * from any CUDA framework serves a plan equally well. */

typedef struct gw_device_info {
    size_t size;      /* the caller sets this to sizeof(gw_device_info) */
    gw_device device; /* GW_DEVICE_CPU or GW_DEVICE_GPU0 + n */
    int processors;   /* cores or multiprocessors */
    size_t total_bytes;
    size_t free_bytes;
    char name[128];
} gw_device_info;

/* Describes a device. GW_ERROR_NO_GPU comes with the reason why that GPU cannot be used. */
GW_API gw_status gw_device_describe(gw_device device, gw_device_info *info);

/* Allocates uninitialised memory on a device. After an error, or for 0 bytes, *array is null. */
GW_API gw_status gw_device_allocate(gw_device device, size_t bytes, void **array);

/* Frees what gw_device_allocate gave on the same device, once that has finished with it. Null is
 * ignored. */
GW_API void gw_device_free(gw_device device, void *array);

/* Copies between any two of the host and the device, after the work queued on the legacy default
 * stream, and returns when the copy is complete. The arrays must not overlap. */
GW_API gw_status gw_device_copy(gw_device device, void *to, const void *from, size_t bytes);

/* Waits for the work queued on a stream of the device, and reports its failure. */
GW_API gw_status gw_device_synchronize(gw_device device, void *stream);

#ifdef __cplusplus
}
#endif

#endif
