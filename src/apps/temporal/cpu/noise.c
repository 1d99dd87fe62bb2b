/* A voxel's noise level, from the median absolute deviation of its wavelet details. */
#include "apps/temporal/cpu/temporal.h"

/* Hoare's selection. No larger value is left before index `nth`, and no smaller one after it. */
static double select_nth(double *values, int count, int nth) {
    for (int low = 0, high = count - 1; low < high;) {
        const double pivot = values[nth];
        int left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const double swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (right < nth)
            low = left;
        if (nth < left)
            high = right;
    }
    return values[nth];
}

static double median(double *values, int count) {
    const int half = count / 2;
    const double upper = select_nth(values, count, half);
    if (count % 2 == 1)
        return upper;
    double lower = values[0];
    for (int i = 1; i < half; i++)
        lower = values[i] > lower ? values[i] : lower;
    return lower / 2 + upper / 2;
}

static double median_deviation(double *values, int count) {
    const double centre = median(values, count);
    for (int i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return median(values, count);
}

void gw_cpu_estimate_noise(const gw_temporal_job *job, int64_t first, void *scratch) {
    double *details = scratch;
    const int count = gw_detail_count(job->samples);
    bool finite = isfinite(gw_warm_start(job, first));
    for (int i = 0; i < count; i++) {
        details[i] = gw_detail(job, first, i);
        finite = finite && isfinite(details[i]);
    }
    gw_store_real(job->precision, job->noise, first,
                  finite ? job->noise_scale * median_deviation(details, count) : NAN);
}
