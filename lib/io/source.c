#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { RAW_BYTES = 1 << 17, PIPE_BYTES = 1 << 20, MILLISECONDS_BETWEEN_CHECKS = 100, GZIP_WINDOW = 15 + 16 };

static bool cannot_read(const Source *source, Error *error)
{
    return fail(error, "%s: cannot read: %s", source->name, strerror(errno));
}

static bool await_bytes(const Source *source, int milliseconds)
{
    struct pollfd wanted = {.fd = source->descriptor, .events = POLLIN};
    if (milliseconds != WAIT_FOREVER)
        return poll(&wanted, 1, milliseconds) > 0;
    while (!source->stopping)
        if (poll(&wanted, 1, MILLISECONDS_BETWEEN_CHECKS) > 0)
            return true;
    return false;
}

static bool read_raw(Source *source, Buffer *into, size_t most, int milliseconds, Error *error)
{
    if (!source->regular && !await_bytes(source, milliseconds)) {
        source->ended = source->stopping;
        return true;
    }
    const ssize_t count = read(source->descriptor, buffer_room(into, most), most);
    if (count < 0)
        return cannot_read(source, error);
    into->length += (size_t)count;
    source->ended = count == 0;
    return true;
}

/* Finds what kind of file the descriptor is, and reads enough of it to recognise gzip. */
static bool identify(Source *source, Error *error)
{
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return cannot_read(source, error);
    source->regular = S_ISREG(status.st_mode);
    if (S_ISFIFO(status.st_mode))
        fcntl(source->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    while (source->raw.length < 2 && !source->ended)
        if (!read_raw(source, &source->raw, 2, WAIT_FOREVER, error))
            return false;
    if (source->raw.length)
        source->ended = false; /* those bytes have still to be handed on */
    if (text_starts_with(buffer_text(&source->raw), "\x1F\x8B")) {
        source->gzip = NEW(z_stream, 1);
        if (inflateInit2(source->gzip, GZIP_WINDOW) != Z_OK)
            out_of_memory();
    }
    return true;
}

bool source_open(Source *source, const char *path, Error *error)
{
    *source = (Source){.name = path};
    if (strcmp(path, "-") == 0) {
        source->name = "stdin";
        source->descriptor = dup(STDIN_FILENO);
    } else {
        source->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    }
    return identify(source, error);
}

bool source_reopen(Source *source, const char *name, int descriptor, Error *error)
{
    *source = (Source){.name = name, .descriptor = -1};
    if (lseek(descriptor, 0, SEEK_SET) < 0)
        return cannot_read(source, error);
    source->descriptor = dup(descriptor);
    return identify(source, error);
}

/*
 * Inflates until some bytes come out, and reads more input only when all that is in hand is used. A file may
 * be several gzip members end to end. zlib's gzread would do all this, but it waits for a whole buffer, which
 * a live stream may never fill.
 */
static bool read_gzip(Source *source, Buffer *into, size_t most, int milliseconds, Error *error)
{
    z_stream *gzip = source->gzip;
    for (;;) {
        const size_t waiting = source->raw.length - source->raw_used;
        gzip->next_in = (Bytef *)source->raw.bytes + source->raw_used;
        gzip->avail_in = (uInt)waiting;
        gzip->next_out = (Bytef *)buffer_room(into, most);
        gzip->avail_out = (uInt)most;
        source->within_member |= waiting > 0;
        const int status = inflate(gzip, Z_NO_FLUSH);
        source->raw_used += waiting - gzip->avail_in;
        into->length += most - gzip->avail_out;
        if (status == Z_MEM_ERROR)
            out_of_memory();
        if (status == Z_STREAM_END)
            source->within_member = inflateReset(gzip) != Z_OK;
        else if (status != Z_OK && status != Z_BUF_ERROR)
            return fail(error, "%s: the gzip data is damaged; get the file again", source->name);
        if (gzip->avail_out < most)
            return true;
        if (source->raw_used < source->raw.length)
            continue;
        source->raw.length = 0;
        source->raw_used = 0;
        if (!read_raw(source, &source->raw, RAW_BYTES, milliseconds, error))
            return false;
        if (source->ended && source->within_member)
            return fail(error, "%s: the gzip data is truncated; get the whole file", source->name);
        if (!source->raw.length)
            return true;
    }
}

bool source_read(Source *source, Buffer *into, size_t most, int milliseconds, Error *error)
{
    if (source->ended)
        return true;
    if (source->gzip)
        return read_gzip(source, into, most, milliseconds, error);
    const size_t waiting = smaller(source->raw.length - source->raw_used, most);
    if (!waiting)
        return read_raw(source, into, most, milliseconds, error);
    buffer_add(into, (Text){source->raw.bytes + source->raw_used, waiting});
    source->raw_used += waiting;
    return true;
}

void source_close(Source *source)
{
    if (source->name && source->descriptor >= 0)
        close(source->descriptor);
    if (source->gzip)
        inflateEnd(source->gzip);
    free(source->gzip);
    buffer_free(&source->raw);
    *source = (Source){0};
}
