#include "base/buckets.h"

#include <unistd.h>

#include "base/file.h"

enum { MOST_BUCKETS = 1024 };

struct BucketPiece {
    char *bytes; /* NULL if they are in the file */
    size_t size;
    size_t offset, start; /* in the file, and among the bucket's bytes */
};

size_t buckets_for(size_t items, size_t each)
{
    size_t count = 1;
    while (count < MOST_BUCKETS && count * each < items)
        count *= 2;
    return count;
}

Buckets buckets_new(size_t count, size_t budget)
{
    return (Buckets){NEW(Bucket, count), count, budget, .descriptor = -1};
}

static void write_out(Buckets *buckets, Text bytes)
{
    Error error;
    if (buckets->fault)
        return;
    if (buckets->descriptor < 0)
        buckets->descriptor = temporary_open(&error);
    if (buckets->descriptor < 0 || !temporary_write(buckets->descriptor, bytes, &error))
        buckets->fault = duplicate(&error, 1, sizeof error);
    buckets->file_size += bytes.length;
}

static size_t closed_size(const Bucket *bucket)
{
    return bucket->count ? bucket->pieces[bucket->count - 1].start + bucket->pieces[bucket->count - 1].size
                         : 0;
}

void buckets_close(Buckets *buckets, size_t index)
{
    Bucket *bucket = &buckets->at[index];
    Buffer *open = &bucket->open;
    if (!open->length)
        return;
    struct BucketPiece piece = {NULL, open->length, buckets->file_size, closed_size(bucket)};
    const bool large = piece.size > BUCKET_PIECE_BYTES;
    if (buckets->held + piece.size <= buckets->budget) {
        piece.bytes = large ? open->bytes : duplicate(open->bytes, piece.size, 1);
        open->bytes = large ? NULL : open->bytes;
        buckets->held += piece.size;
    } else {
        write_out(buckets, buffer_text(open));
    }
    RESERVE(bucket->pieces, bucket->capacity, bucket->count + 1);
    bucket->pieces[bucket->count++] = piece;
    open->length = 0;
    if (large)
        buffer_free(open);
}

bool buckets_check(const Buckets *buckets, Error *error)
{
    if (buckets->fault)
        *error = *buckets->fault;
    return !buckets->fault;
}

/* The first piece that ends after this byte, or the number of pieces. */
static size_t piece_holding(const Bucket *bucket, size_t byte)
{
    size_t low = 0, high = bucket->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (bucket->pieces[middle].start + bucket->pieces[middle].size <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool buckets_read_part(const Buckets *buckets, size_t index, size_t start, size_t size, void *into,
                       Error *error)
{
    const Bucket *bucket = &buckets->at[index];
    if (!buckets_check(buckets, error))
        return false;
    char *room = into;
    for (size_t i = piece_holding(bucket, start); size && i < bucket->count; i++) {
        const struct BucketPiece *piece = &bucket->pieces[i];
        const size_t skipped = start - piece->start, taken = smaller(size, piece->size - skipped);
        if (piece->bytes)
            memcpy(room, piece->bytes + skipped, taken);
        else if (!temporary_read(buckets->descriptor, room, taken, piece->offset + skipped, error))
            return false;
        room += taken;
        start += taken;
        size -= taken;
    }
    if (size)
        memcpy(room, bucket->open.bytes + (start - closed_size(bucket)), size);
    return true;
}

bool buckets_read(const Buckets *buckets, size_t index, Buffer *scratch, Text *bytes, Error *error)
{
    const Bucket *bucket = &buckets->at[index];
    if (!buckets_check(buckets, error))
        return false;
    if (bucket->count == 1 && bucket->pieces->bytes && !bucket->open.length) {
        *bytes = (Text){bucket->pieces->bytes, bucket->pieces->size};
        return true;
    }
    const size_t size = closed_size(bucket) + bucket->open.length;
    scratch->length = 0;
    if (!buckets_read_part(buckets, index, 0, size, buffer_room(scratch, size), error))
        return false;
    scratch->length = size;
    *bytes = buffer_text(scratch);
    return true;
}

void buckets_empty(Buckets *buckets, size_t index)
{
    Bucket *bucket = &buckets->at[index];
    for (size_t i = 0; i < bucket->count; i++) {
        buckets->held -= bucket->pieces[i].bytes ? bucket->pieces[i].size : 0;
        free(bucket->pieces[i].bytes);
    }
    free(bucket->pieces);
    buffer_free(&bucket->open);
    *bucket = (Bucket){0};
}

void buckets_free(Buckets *buckets)
{
    for (size_t i = 0; i < buckets->count; i++)
        buckets_empty(buckets, i);
    if (buckets->at && buckets->descriptor >= 0)
        close(buckets->descriptor);
    free(buckets->at);
    free(buckets->fault);
    *buckets = (Buckets){0};
}
