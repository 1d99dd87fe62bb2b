/* The copies on either side of an FFT of contiguous lines. */
#include "device/cpu/simd.h"
#include "fourier/cpu/passes.h"

static void scale(void *to, const void *from, const void *factors, int64_t count) {
    value *output = to;
    const value *input = from;
    const real *factor = factors;
    int64_t i = 0;
    for (; i + CELLS <= count; i += CELLS)
        store(output + i, load(input + i) * load_twice(factor + i));
    for (; i < count; i++)
        output[i] = (value){input[i].re * factor[i], input[i].im * factor[i]};
}

#define LANE_OF_PART(i, part) ((i) / 2 * 2 + (part))
#define LANE_SWAPPED(i, unused) ((i) ^ 1)
#define LANE_SIGN(i, sign) ((i) % 2 ? (sign) : -(sign))

/* a times b, with the imaginary parts of b under `sign`. */
SPECIALIZED vector multiply(vector a, vector b, real sign) {
    const vector imaginary = SHUFFLE(b, b, LANE_OF_PART, 1) * (vector){EACH_LANE(LANE_SIGN, sign)};
    return a * SHUFFLE(b, b, LANE_OF_PART, 0) + SHUFFLE(a, a, LANE_SWAPPED, 0) * imaginary;
}

static void rotate(void *values, const void *a, const void *b, int sign, int64_t count) {
    for (int64_t i = 0; i < count; i += CELLS) {
        const vector factor = multiply(load((const value *)a + i), load((const value *)b + i), 1);
        store((value *)values + i, multiply(load((value *)values + i), factor, (real)sign));
    }
}

SPECIALIZED void transpose_square(value *to, int64_t to_stride, const value *from,
                                  int64_t from_stride) {
    vector rows[CELLS];
    GW_UNROLL
    for (int row = 0; row < CELLS; row++)
        rows[row] = load(from + row * from_stride);
    interleave(rows, true);
    GW_UNROLL
    for (int row = 0; row < CELLS; row++)
        store(to + row * to_stride, rows[row]);
}

/* The last square along each side overlaps its neighbour, so that none is partial. The longer side
 * is the one in distant memory, and the outer loop, so each cache line of it is visited once. */
static void transpose(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                      int64_t rows, int64_t columns) {
    value *output = to;
    const value *input = from;
    if (rows < CELLS || columns < CELLS) {
        for (int64_t row = 0; row < rows; row++)
            for (int64_t column = 0; column < columns; column++)
                output[column * to_stride + row] = input[row * from_stride + column];
        return;
    }
    const bool tall = rows > columns;
    const int64_t longer = tall ? rows : columns, shorter = tall ? columns : rows;
    for (int64_t along = 0; along < longer; along += CELLS)
        for (int64_t across = 0; across < shorter; across += CELLS) {
            const int64_t row = gw_min(tall ? along : across, rows - CELLS);
            const int64_t column = gw_min(tall ? across : along, columns - CELLS);
            transpose_square(output + column * to_stride + row, to_stride,
                             input + row * from_stride + column, from_stride);
        }
}

const gw_line_kernels KERNEL(line_kernels) = {scale, rotate, transpose};
