/* The cache is a short list, newest first. */
#include "device/cache.h"

#include <assert.h>
#include <string.h>

enum {
    MOST_PLANS = 8,
    MOST_BYTES = 1 << 30
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_object *newest;

static void lock_cache(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_cache(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_forks(void) {
    pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

static size_t bytes_of(const gw_object *object) {
    return object->context->bytes + object->table_bytes;
}

static bool is_cached(const gw_object *object) {
    return object->options.cached && object->key[0] != 0;
}

static_assert(offsetof(gw_options, cached) + sizeof(int64_t) == sizeof(gw_options),
              "`matches` must compare any option that follows `cached`");

/* The options before the monitor have no padding, and a monitor is the caller's of the moment. */
static bool matches(const gw_object *object, const gw_object *draft) {
    const gw_context *context = object->context;
    return object->kind == draft->kind && memcmp(object->key, draft->key, sizeof draft->key) == 0 &&
           memcmp(&object->options, &draft->options, offsetof(gw_options, monitor)) == 0 &&
           context->threads == gw_count_threads(draft->options.threads) &&
           context->backend->may_resume(context, &draft->options);
}

gw_object *gw_cache_take(const gw_object *draft) {
    if (!is_cached(draft))
        return NULL;
    lock_cache();
    gw_object **link = &newest;
    while (*link && !matches(*link, draft))
        link = &(*link)->older;
    gw_object *found = *link;
    if (found)
        *link = found->older;
    unlock_cache();
    if (found) {
        found->ready = draft->ready;
        found->context->watch = gw_watch_make(draft->options.monitor, draft->options.monitor_state);
    }
    return found;
}

bool gw_cache_put(gw_object *object) {
    /* An object stays locked if a callback never returned, and is then in no known state. */
    if (!is_cached(object) || pthread_mutex_trylock(&object->lock) != 0)
        return false;
    pthread_mutex_unlock(&object->lock);
    if (bytes_of(object) > MOST_BYTES)
        return false;
    lock_cache();
    object->older = newest;
    newest = object;
    unlock_cache();
    return true;
}

gw_object *gw_cache_evict(bool all) {
    lock_cache();
    size_t plans = 0, bytes = 0;
    gw_object **oldest = &newest;
    for (gw_object **link = &newest; *link; link = &(*link)->older, plans++) {
        bytes += bytes_of(*link);
        oldest = link;
    }
    gw_object *evicted = all || plans > MOST_PLANS || bytes > MOST_BYTES ? *oldest : NULL;
    if (evicted)
        *oldest = NULL;
    unlock_cache();
    return evicted;
}
