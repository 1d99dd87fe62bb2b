/* Moves a chunk's box between the periodic grid and the padded tiles. */
#include "gridding/cpu/kernels/entries.h"

enum {
    LINES_AHEAD = 64 /* the rows of a box are too short for the processor's own prefetch */
};

typedef enum tile_step {
    CLEAR_TILE,
    PREFETCH,
    READ_GRID,
    ADD_TO_GRID,
    ADD_COMPENSATED
} tile_step;

/* A short row goes through one vector, padded with zeros. */
static void add_few_compensated(value *grid, value *remainders, const value *tile, int count) {
    vector sums = {0}, left = {0}, terms = {0};
    const size_t bytes = (size_t)count * sizeof(value);
    memcpy(&sums, grid, bytes);
    memcpy(&left, remainders, bytes);
    memcpy(&terms, tile, bytes);
    add_compensated(&sums, &left, terms);
    memcpy(grid, &sums, bytes);
    memcpy(remainders, &left, bytes);
}

/* The remainder of tile[i] is tile[to_remainders + i]. */
SPECIALIZED void move_cells(value *tile, value *grid, int count, ptrdiff_t to_remainders,
                            tile_step step) {
    if (step == PREFETCH) {
        gw_prefetch_bytes(grid, count * (int64_t)sizeof(value));
        return;
    }
    int cell = 0;
    for (; cell + CELLS <= count; cell += CELLS) {
        if (step == READ_GRID)
            store(tile + cell, load(grid + cell));
        else if (step == ADD_TO_GRID)
            add_to(grid + cell, load(tile + cell));
        else
            add_compensated(grid + cell, tile + to_remainders + cell, load(tile + cell));
    }
    if (step == ADD_COMPENSATED) {
        if (cell < count)
            add_few_compensated(grid + cell, tile + to_remainders + cell, tile + cell,
                                count - cell);
        return;
    }
    for (; cell < count; cell++) {
        if (step == READ_GRID)
            tile[cell] = grid[cell];
        else
            grid[cell] = (value){grid[cell].re + tile[cell].re, grid[cell].im + tile[cell].im};
    }
}

/* A row of the box wraps around the grid as often as it takes. */
SPECIALIZED void visit_row(value *tile, int count, value *grid, int64_t x, int64_t cells,
                           ptrdiff_t to_remainders, tile_step step) {
    if (step == CLEAR_TILE) {
        for (int cell = 0; cell < count; cell += CELLS)
            store(tile + cell, (vector){0});
        return;
    }
    for (int run; count > 0; count -= run, tile += run, x = 0) {
        run = (int)gw_min(count, cells - x);
        move_cells(tile, grid + x, run, to_remainders, step);
    }
}

/* Walks the rows of a box on the grid, wrapping around. */
typedef struct walk {
    value *volume;
    int64_t y, z;
    int row;
} walk;

SPECIALIZED value *next_row(walk *at, const gw_chunk_work *work, int64_t first_y, int rows) {
    const int64_t *cells = work->tiling->cells, *stride = work->grid.stride;
    value *row = at->volume + at->z * stride[2] + at->y * stride[1];
    at->y = at->y + 1 < cells[1] ? at->y + 1 : 0;
    if (++at->row == rows)
        *at = (walk){at->volume, first_y, at->z + 1 < cells[2] ? at->z + 1 : 0, 0};
    return row;
}

SPECIALIZED void visit_box(const gw_chunk_work *work, value *tile, value *volume, tile_step step) {
    const gw_chunk chunk = *work->chunk;
    const int64_t cells = work->tiling->cells[0];
    const int columns = chunk.extent[0], rows = chunk.extent[1];
    const ptrdiff_t to_remainders =
        step == ADD_COMPENSATED ? (value *)work->remainders - (value *)work->tiles : 0;
    int64_t start[3], stride[3];
    for (int axis = 0; axis < 3; axis++) {
        stride[axis] = gw_tile_stride(PRECISION, work->tiling->dim, work->tiling->width, axis);
        start[axis] = chunk.origin[axis] + chunk.low[axis];
        tile += chunk.low[axis] * stride[axis];
    }
    walk at = {volume, start[1], start[2], 0}, ahead = at;
    int unfetched = step == CLEAR_TILE ? 0 : rows * chunk.extent[2];
    for (int lines = 0; lines < LINES_AHEAD && unfetched > 0; unfetched--) {
        visit_row(tile, columns, next_row(&ahead, work, start[1], rows), start[0], cells, 0,
                  PREFETCH);
        lines += columns / gw_line_cells(PRECISION);
    }
    for (int plane = 0; plane < chunk.extent[2]; plane++)
        for (int row = 0; row < rows; row++) {
            if (unfetched-- > 0)
                visit_row(tile, columns, next_row(&ahead, work, start[1], rows), start[0], cells, 0,
                          PREFETCH);
            visit_row(tile + plane * stride[2] + row * stride[1], columns,
                      next_row(&at, work, start[1], rows), start[0], cells, to_remainders, step);
        }
}

SPECIALIZED void visit_boxes(const gw_chunk_work *shared, tile_step step) {
    const gw_tiling tiling = *shared->tiling; /* copies, which no store to a cell can alias */
    gw_chunk_work work = *shared;
    work.tiling = &tiling;
    const int64_t tile_stride = gw_tile_stride(PRECISION, tiling.dim, tiling.width, 3);
    for (int transform = 0; transform < work.transforms; transform++)
        visit_box(&work, (value *)work.tiles + transform * tile_stride,
                  (value *)work.grid.data + transform * work.grid.batch_stride, step);
}

void KERNEL(clear_tiles)(const gw_chunk_work *work) {
    visit_boxes(work, CLEAR_TILE);
}

void KERNEL(add_tiles)(const gw_chunk_work *work) {
    if (work->remainders)
        visit_boxes(work, ADD_COMPENSATED);
    else
        visit_boxes(work, ADD_TO_GRID);
}

void KERNEL(fill_tiles)(const gw_chunk_work *work) {
    visit_boxes(work, READ_GRID);
}
