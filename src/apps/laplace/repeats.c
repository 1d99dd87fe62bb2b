/* The census compares all pairs of its sample, which must therefore be small. Equal points can be
 * found with a hash table, so this sample can be large. It has one source from each run of
 * `spacing`. Each has a partner from its own run, which shows the copies that lie side by side.
 *
 * Copies of a point that were computed, as at a sphere's pole, differ by rounding. The sum leaves
 * their pairs out too, so a place is a tiny cube. It is blurred if its sources differ. */
#include "apps/laplace/repeats.h"

#include "apps/laplace/census.h"
#include "apps/laplace/memory.h"

enum {
    LEAST_SPACING = 16,
    DOMINANT_HITS = 6, /* of a place that dominates, in the smaller sample */
    LEAST_HITS = 3,    /* in the sample, of a place that counts as repeated */
    MANY_HITS = 8,     /* more than the few copies of a mesh's vertex can have */
    FEW_PLACES = 16    /* that are worth listing however few the sources are */
};

/* So far above GW_LEAST_DISTANCE that a face seldom parts the copies of a point. */
static const double PLACE_SIDE = 0x1p-44;

/* An entry of the hash table. It is free while it has no hits. */
typedef struct place {
    uint32_t first; /* in the sample */
    uint32_t hits : 31, blurred : 1;
    uint32_t partners; /* of its hits, that are here too */
} place;

typedef struct sample {
    int64_t spacing, count, slots;
    uint32_t *picks;     /* and then their partners */
    double *coordinates; /* [axis][2 count] */
    place *table;        /* a power of 2 of slots, at most half of them in use */
} sample;

static double coordinate_of(const sample *self, int64_t index, int axis) {
    return self->coordinates[2 * self->count * axis + index];
}

static double rounded_coordinate(const sample *self, int64_t index, int axis) {
    return rint(coordinate_of(self, index, axis) / PLACE_SIDE) + 0.0; /* which turns -0 into 0 */
}

static uint64_t hash_of(const sample *self, int64_t index) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash ^= gw_rank(rounded_coordinate(self, index, axis));
        hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U;
    }
    return hash >> 32;
}

static bool agree(const sample *self, double (*read)(const sample *, int64_t, int), int64_t a,
                  int64_t b) {
    for (int axis = 0; axis < 3; axis++)
        if (read(self, a, axis) != read(self, b, axis))
            return false;
    return true;
}

static void count_hits(const sample *self) {
    for (int64_t index = 0; index < self->count; index++) {
        uint64_t slot = hash_of(self, index);
        place *entry;
        do
            entry = &self->table[slot++ & (uint64_t)(self->slots - 1)];
        while (entry->hits > 0 && !agree(self, rounded_coordinate, entry->first, index));
        if (entry->hits++ == 0)
            entry->first = (uint32_t)index;
        else if (!agree(self, coordinate_of, entry->first, index))
            entry->blurred = 1;
        entry->partners += agree(self, rounded_coordinate, index, self->count + index);
    }
}

/* A place's part in the `copies` of gw_repeats. */
static double copies_at(const sample *self, const place *entry) {
    const double spacing = (double)self->spacing, hits = entry->hits;
    return (hits * (hits - 1) * spacing + entry->partners * (spacing - 1)) / (double)self->count;
}

static int most_hits_first(const void *left, const void *right) {
    const place *a = left, *b = right;
    if (a->hits != b->hits)
        return a->hits > b->hits ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* Moves the repeated places to the head of the table, and returns their number. */
static int64_t rank_places(const sample *self) {
    int64_t places = 0;
    for (int64_t slot = 0; slot < self->slots; slot++)
        if (self->table[slot].hits >= LEAST_HITS)
            self->table[places++] = self->table[slot];
    qsort(self->table, (size_t)places, sizeof(place), most_hits_first);
    return places;
}

static gw_status find(gw_context *context, const gw_points *sources, const sample *self,
                      gw_list *leaves, gw_repeats *repeats) {
    uint64_t state = 1;
    const uint32_t spacing = (uint32_t)self->spacing;
    for (uint32_t index = 0; index < self->count; index++) {
        const uint32_t own = gw_pick(spacing, &state);
        const uint32_t other = (own + 1 + gw_pick(spacing - 1, &state)) % spacing;
        self->picks[index] = index * spacing + own;
        self->picks[self->count + index] = index * spacing + other;
    }
    GW_TRY(gw_fetch_picks(context, sources, 1, self->picks, 2 * self->count, self->coordinates));
    count_hits(self);
    for (int64_t slot = 0; slot < self->slots; slot++)
        repeats->copies += copies_at(self, &self->table[slot]);

    const int64_t places = rank_places(self);
    const int64_t most = FEW_PLACES + (int64_t)(sqrt((double)sources->count) / 4);
    GW_TRY(gw_list_resize(leaves, gw_min(places, most), sizeof(gw_node)));
    for (int64_t i = 0; i < leaves->count; i++) {
        gw_node *leaf = (gw_node *)leaves->items + i;
        *leaf = (gw_node){.count = (double)((int64_t)self->table[i].hits * self->spacing)};
        repeats->most = fmax(repeats->most, leaf->count);
        for (int axis = 0; axis < 3; axis++)
            leaf->box.low[axis] = leaf->box.high[axis] =
                coordinate_of(self, self->table[i].first, axis);
    }
    for (int64_t i = 0; i < places && self->table[i].hits >= MANY_HITS; i++) {
        const double share = self->table[i].hits / (double)self->count;
        if (i >= leaves->count)
            repeats->others += share * share;
        else
            repeats->copies -= copies_at(self, &self->table[i]);
        if (self->table[i].blurred) {
            repeats->blurred += share * share;
            repeats->most_blurred = fmax(repeats->most_blurred, share);
        }
    }
    return gw_tree_build(leaves->items, leaves->count, &repeats->places);
}

static gw_status take_sample(gw_context *context, const gw_points *sources, int64_t spacing,
                             gw_repeats *repeats) {
    *repeats = (gw_repeats){0};
    sample self = {spacing, sources->count / spacing, .slots = 1};
    if (self.count < LEAST_HITS)
        return GW_OK;
    while (self.slots < 2 * self.count)
        self.slots *= 2;
    self.picks = malloc(2 * (size_t)self.count * sizeof *self.picks);
    self.coordinates = malloc(6 * (size_t)self.count * sizeof *self.coordinates);
    self.table = calloc((size_t)self.slots, sizeof *self.table);
    gw_list leaves = {0};
    const gw_status status = self.picks && self.coordinates && self.table
                                 ? find(context, sources, &self, &leaves, repeats)
                                 : GW_OUT_OF_HOST_MEMORY;
    gw_list_release(&leaves);
    free(self.picks);
    free(self.coordinates);
    free(self.table);
    return status;
}

gw_status gw_repeats_find(gw_context *context, const gw_points *sources, gw_repeats *repeats) {
    return take_sample(context, sources, LEAST_SPACING, repeats);
}

gw_status gw_repeats_dominate(gw_context *context, const gw_points *sources, bool *dominate,
                              double *copies) {
    const int64_t spacing = gw_max(LEAST_SPACING, (int64_t)(sqrt((double)sources->count) / 8));
    gw_repeats repeats;
    const gw_status status = take_sample(context, sources, spacing, &repeats);
    *dominate = repeats.most >= (double)(DOMINANT_HITS * spacing);
    *copies = repeats.copies;
    free(repeats.places.nodes);
    return status;
}
