#include "base/buckets.h"

#include <unistd.h>

#include "base/file.h"

enum { MOST_BUCKETS = 1024 };

struct BucketPiece {
    char *bytes; /* NULL if they are in the file */
    size_t size, offset;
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

void buckets_close(Buckets *buckets, size_t index)
{
    Bucket *bucket = &buckets->at[index];
    Buffer *open = &bucket->open;
    if (!open->length)
        return;
    struct BucketPiece piece = {NULL, open->length, buckets->file_size};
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

bool buckets_read(const Buckets *buckets, size_t index, Buffer *scratch, Text *bytes, Error *error)
{
    const Bucket *bucket = &buckets->at[index];
    if (buckets->fault) {
        *error = *buckets->fault;
        return false;
    }
    if (bucket->count == 1 && bucket->pieces->bytes && !bucket->open.length) {
        *bytes = (Text){bucket->pieces->bytes, bucket->pieces->size};
        return true;
    }
    scratch->length = 0;
    for (size_t i = 0; i < bucket->count; i++) {
        const struct BucketPiece *piece = &bucket->pieces[i];
        char *room = buffer_room(scratch, piece->size);
        if (piece->bytes)
            memcpy(room, piece->bytes, piece->size);
        else if (!temporary_read(buckets->descriptor, room, piece->size, piece->offset, error))
            return false;
        scratch->length += piece->size;
    }
    buffer_add(scratch, buffer_text(&bucket->open));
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
