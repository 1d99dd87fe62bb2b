/* Host allocations are the library's if their caller's address lies in it. A GPU's allocations are
 * caught in a copy of the back end's table. */
#include "faults.h"

#include "device/object.h"

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The loader allocates before the sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define REPLACES EARLY __attribute__((visibility("default")))

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __asm__("__interceptor_" #name)
#else
#define REAL(name) __asm__("__libc_" #name)
#endif

void *real_malloc(size_t bytes) REAL(malloc);
void *real_calloc(size_t count, size_t size) REAL(calloc);
void *real_memalign(size_t alignment, size_t bytes) REAL(memalign);
void real_free(void *memory) REAL(free);

enum {
    MOST_RANGES = 8,
    MOST_HELD = 256
};

static struct { uintptr_t start, bytes; } code[MOST_RANGES];
static atomic_int ranges; /* 0 outside a run */
static atomic_int attempts;
static int first_fault, last_fault;
static _Atomic(void *) held[MOST_HELD];

EARLY static bool is_library(const void *address) {
    for (int i = 0; i < ranges; i++)
        if ((uintptr_t)address - code[i].start < code[i].bytes)
            return true;
    return false;
}

static bool next_fails(void) {
    const int number = attempts++;
    return number >= first_fault && number <= last_fault;
}

static bool replace_held(void *from, void *to) {
    for (int i = 0; i < MOST_HELD; i++)
        if (held[i] == from && atomic_compare_exchange_strong(&held[i], &(void *){from}, to))
            return true;
    return false;
}

/* Passes a new block on, or else takes it back. */
EARLY static void *admit(const void *caller, void *memory) {
    if (!is_library(caller))
        return memory;
    if (!next_fails() && replace_held(NULL, memory))
        return memory;
    real_free(memory);
    return NULL;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */
REPLACES void *malloc(size_t bytes) {
    return admit(__builtin_return_address(0), real_malloc(bytes));
}

REPLACES void *calloc(size_t count, size_t size) {
    return admit(__builtin_return_address(0), real_calloc(count, size));
}

REPLACES int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    void *block = admit(__builtin_return_address(0), real_memalign(alignment, bytes));
    if (block)
        *memory = block;
    return block ? 0 : ENOMEM;
}

REPLACES void free(void *memory) {
    if (ranges > 0 && memory)
        replace_held(memory, NULL);
    real_free(memory);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int find_code(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    for (int i = 0; i < object->dlpi_phnum && strstr(object->dlpi_name, "libgridwave"); i++)
        if (object->dlpi_phdr[i].p_flags & PF_X && ranges < MOST_RANGES) {
            code[ranges].start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            code[ranges].bytes = object->dlpi_phdr[i].p_memsz;
            ranges++;
        }
    return 0;
}

void faults_begin(int first, int last) {
    attempts = 0;
    first_fault = first;
    last_fault = last;
    dl_iterate_phdr(find_code, NULL);
}

static const gw_backend *gpu;

/* The library reports the refusal of a real request, which no GPU can meet. */
static gw_status allocate_on_gpu(gw_context *context, size_t bytes, void **array) {
    GW_TRY(gpu->allocate(context, ranges > 0 && next_fails() ? (size_t)1 << 50 : bytes, array));
    if (ranges > 0)
        replace_held(NULL, *array);
    return GW_OK;
}

static void release_on_gpu(gw_context *context, void *array) {
    replace_held(array, NULL);
    gpu->release(context, array);
}

void faults_watch(void *plan) {
    static gw_backend watched;
    gw_context *context = ((gw_object *)plan)->context;
    if (context->device == GW_DEVICE_CPU)
        return;
    gpu = context->backend;
    watched = *gpu;
    watched.allocate = allocate_on_gpu;
    watched.release = release_on_gpu;
    context->backend = &watched;
}

bool faults_struck(void) {
    return attempts > first_fault;
}

int faults_end(void) {
    gw_clear_cache();
    ranges = 0;
    int count = 0;
    for (int i = 0; i < MOST_HELD; i++)
        count += atomic_exchange(&held[i], NULL) != NULL;
    return count;
}
