/* Lists of bytes that grow at their ends: in memory up to a budget, and past it in an unlinked file. */
#pragma once

#include "base/buffer.h"

typedef struct {
    struct BucketPiece *pieces;
    size_t count, capacity;
    Buffer open; /* the bytes after them */
} Bucket;

/* An all-zero Buckets has none. */
typedef struct {
    Bucket *at;
    size_t count;
    size_t budget, held; /* of the pieces in memory */
    int descriptor;
    size_t file_size;
    Error *fault; /* the first failure to write, which reading reports; or NULL */
} Buckets;

/* A power of two that leaves about `each` of so many items to a bucket, unless that would be too many. */
size_t buckets_for(size_t items, size_t each);
Buckets buckets_new(size_t count, size_t budget);
void buckets_free(Buckets *buckets);

/* Makes a piece of a bucket's open bytes. */
void buckets_close(Buckets *buckets, size_t index);

enum { BUCKET_PIECE_BYTES = 1 << 14 };

/* Appends so many bytes, for the caller to fill. */
static inline void *buckets_extend(Buckets *buckets, size_t index, size_t size)
{
    Buffer *open = &buckets->at[index].open;
    if (open->length + size >= BUCKET_PIECE_BYTES)
        buckets_close(buckets, index);
    char *room = buffer_room(open, size);
    open->length += size;
    return room;
}

/* Fails if a write has. */
bool buckets_check(const Buckets *buckets, Error *error);
/* Copies `size` of a bucket's bytes, from `start` on. */
bool buckets_read_part(const Buckets *buckets, size_t index, size_t start, size_t size, void *into,
                       Error *error);
/* Sets `bytes` to all of a bucket's, which may come to lie in `scratch`. Threads may read together. */
bool buckets_read(const Buckets *buckets, size_t index, Buffer *scratch, Text *bytes, Error *error);
void buckets_empty(Buckets *buckets, size_t index);
