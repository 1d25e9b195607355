#include "map/greedy/arena.h"

#include "base/alloc.h"

#include <stdalign.h>
#include <stdint.h>

#define ALIGNMENT alignof(max_align_t)

struct ht_chunk {
    struct ht_chunk *next;
    size_t size;
    alignas(ALIGNMENT) char bytes[];
};

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static struct ht_chunk *new_chunk(size_t size, struct ht_chunk *next)
{
    size_t capacity = 0;
    struct ht_chunk *chunk = ht_reserve(NULL, &capacity, sizeof *chunk + size, 1);

    if (chunk) {
        chunk->next = next;
        chunk->size = size;
    }
    return chunk;
}

int ht_arena_open(struct ht_arena *arena, size_t chunk_size)
{
    *arena = (struct ht_arena){new_chunk(aligned(chunk_size), NULL), 0};
    return arena->chunk ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM;
}

void ht_arena_close(struct ht_arena *arena)
{
    while (arena->chunk) {
        struct ht_chunk *next = arena->chunk->next;
        free(arena->chunk);
        arena->chunk = next;
    }
}

void *ht_arena_take(struct ht_arena *arena, size_t count, size_t size)
{
    struct ht_chunk *chunk = arena->chunk;
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return ht_fail(NULL, "out of memory for %zu items of %zu bytes", count, size);
    bytes = aligned(bytes);
    if (bytes > chunk->size - arena->used) {
        struct ht_chunk *next = chunk->next;
        if (!next || next->size < bytes)
            next = new_chunk(bytes > chunk->size ? bytes : chunk->size, next);
        if (!next)
            return NULL;
        chunk->next = next;
        *arena = (struct ht_arena){next, 0};
    }
    arena->used += bytes;
    return arena->chunk->bytes + arena->used - bytes;
}

void ht_arena_trim(struct ht_arena *arena, const void *end)
{
    arena->used = aligned((size_t)((const char *)end - arena->chunk->bytes));
}
