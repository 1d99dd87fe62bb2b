/* The shapes of the tile: the part of the fine grid that one block of threads holds in registers.
 * The cost model picks among them in C, and the kernels are instantiated from them in C++.
 *
 * Here x is the fastest axis of the grid and z the slowest, along which the tile slides. 2D has no
 * y, and 1D has neither y nor z. */
#ifndef GW_GRIDDING_GPU_TILES_H
#define GW_GRIDDING_GPU_TILES_H

#include "base/sizes.h"

#include <stdbool.h>

typedef struct gw_tile {
    gw_precision precision;
    int dim;
    int narrowest, widest; /* the windows that it is compiled for */
    int x, y;              /* cells across */
    int slide;             /* cells of z that the tile moves by */
    int teams;   /* copies of it in a block, for different transforms or, on lanes, points */
    int warps;   /* that divide it among them */
    bool tensor; /* whether tensor cores do the sums */
    bool real;   /* it holds only the cells' real parts */
} gw_tile;

/* A tile wastes arithmetic on the cells that a window misses, and memory traffic on the halo that
 * it shares with its neighbours. Dense points want the small ones, sparse points the large. */
static GW_CONSTANT gw_tile gw_tiles[] = {
    /* precision, dim, narrowest, widest, x, y, slide, teams, warps, tensor, real */
    {GW_SINGLE, 1, 2, 8, 16, 1, 1, 4, 1, false, false},
    {GW_DOUBLE, 1, 2, 12, 16, 1, 1, 4, 1, false, false},
    {GW_DOUBLE, 1, 9, 16, 32, 1, 1, 4, 1, false, false},
    {GW_SINGLE, 2, 2, 8, 16, 1, 1, 4, 1, false, false},
    {GW_SINGLE, 2, 4, 8, 8, 1, 8, 1, 1, true, false},
    {GW_SINGLE, 2, 5, 8, 16, 1, 8, 1, 1, true, false},
    {GW_SINGLE, 2, 5, 7, 8, 1, 8, 4, 1, true, false},
    {GW_DOUBLE, 2, 2, 14, 16, 1, 8, 1, 1, true, false},
    {GW_DOUBLE, 2, 10, 16, 24, 1, 8, 1, 1, true, false},
    {GW_DOUBLE, 2, 8, 14, 16, 1, 8, 1, 1, true, true},
    {GW_SINGLE, 3, 2, 7, 8, 8, 1, 2, 1, false, false},
    {GW_SINGLE, 3, 5, 8, 8, 8, 1, 1, 1, false, false},
    {GW_SINGLE, 3, 4, 8, 8, 16, 1, 1, 1, false, false},
    {GW_SINGLE, 3, 6, 8, 16, 16, 1, 1, 1, false, false},
    {GW_SINGLE, 3, 2, 8, 8, 8, 1, 1, 1, true, false},
    {GW_SINGLE, 3, 5, 7, 8, 8, 2, 1, 1, true, false},
    {GW_SINGLE, 3, 5, 8, 16, 8, 1, 1, 1, true, false},
    {GW_SINGLE, 3, 6, 8, 16, 16, 1, 1, 2, true, false},
    {GW_SINGLE, 3, 5, 7, 8, 8, 1, 2, 1, true, false},
    {GW_SINGLE, 3, 5, 8, 16, 8, 1, 1, 1, true, true},
    {GW_SINGLE, 3, 7, 8, 16, 16, 1, 1, 2, true, true},
    {GW_DOUBLE, 3, 2, 7, 8, 8, 1, 1, 1, true, false},
    {GW_DOUBLE, 3, 6, 8, 16, 8, 1, 1, 1, true, false},
    {GW_DOUBLE, 3, 6, 10, 16, 16, 1, 1, 2, true, false},
    {GW_DOUBLE, 3, 11, 15, 16, 16, 1, 1, 4, true, false},
    {GW_DOUBLE, 3, 13, 16, 24, 24, 1, 1, 9, true, false},
    {GW_DOUBLE, 3, 7, 13, 16, 16, 1, 1, 2, true, true},
};

enum {
    GW_TILE_COUNT = sizeof gw_tiles / sizeof *gw_tiles
};

GW_CONSTEXPR bool gw_tile_serves(gw_tile tile, gw_precision precision, int dim, int width) {
    return tile.precision == precision && tile.dim == dim && width >= tile.narrowest &&
           width <= tile.widest;
}

/* The slides that a point's window can reach into, from the one where it starts. */
GW_CONSTEXPR int gw_tile_depth(gw_tile tile, int width) {
    return tile.dim == 1 ? 1 : (width + 2 * tile.slide - 2) / tile.slide;
}

/* The points whose terms a tile adds to one register together, or to different teams' registers. */
GW_CONSTEXPR int gw_tile_breadth(gw_tile tile, bool shares_weights) {
    return tile.tensor ? (tile.precision == GW_SINGLE ? 8 : 1) : shares_weights ? 1 : tile.teams;
}

/* The registers of a tile, in twice their precision (kernels/crowds.cuh). */
GW_CONSTEXPR size_t gw_accumulator_bytes(gw_tile tile, int width) {
    const int cells = tile.x * tile.y * tile.slide * gw_tile_depth(tile, width) * tile.teams;
    return (size_t)cells * (tile.precision == GW_SINGLE ? 8 : 16) * (tile.real ? 1 : 2);
}

/* Whether teams take different transforms, which then share one evaluation of the weights. It pays
 * unless it leaves more than a quarter of the teams idle. */
GW_CONSTEXPR bool gw_tile_shares_weights(gw_tile tile, int64_t transforms) {
    if (tile.dim == 1 || tile.teams <= 1)
        return false;
    const int64_t places = (transforms + tile.teams - 1) / tile.teams * tile.teams;
    return 4 * transforms >= 3 * places;
}

/* How many transforms a block takes at the least. A tile on tensor cores always sums all its
 * teams'.
 */
GW_CONSTEXPR int gw_tile_least_transforms(gw_tile tile) {
    return tile.tensor ? tile.teams : 1;
}

/* How many it takes in a launch of so many. */
GW_CONSTEXPR int gw_tile_transforms(gw_tile tile, int64_t transforms) {
    return gw_tile_shares_weights(tile, transforms) ? tile.teams : gw_tile_least_transforms(tile);
}

/* Which of x, y and z (0, 1, 2) an axis of the grid is. */
GW_CONSTEXPR int gw_axis_role(int axis, int dim) {
    return axis > 0 && axis == dim - 1 ? 2 : axis;
}

#endif
