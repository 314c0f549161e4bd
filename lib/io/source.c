#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"

enum { RAW_BYTES = 1 << 17, MILLISECONDS_BETWEEN_CHECKS = 100 };

static bool cannot_read(const Source *source, Error *error)
{
    return fail(error, "%s: cannot read: %s", source->name, strerror(errno));
}

static bool await_bytes(const Source *source, Patience patience)
{
    struct pollfd wanted = {.fd = source->descriptor, .events = POLLIN};
    if (patience == READ_WITHOUT_WAITING)
        return poll(&wanted, 1, 0) > 0;
    while (!source->stopping)
        if (poll(&wanted, 1, MILLISECONDS_BETWEEN_CHECKS) > 0)
            return true;
    return false;
}

static bool read_raw(Source *source, Buffer *into, size_t most, Patience patience, Error *error)
{
    while (source->regular || await_bytes(source, patience)) {
        const ssize_t count = read(source->descriptor, buffer_room(into, most), most);
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (count < 0)
            return cannot_read(source, error);
        into->length += (size_t)count;
        source->ended = count == 0;
        return true;
    }
    source->ended = source->stopping;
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
        system_enlarge_pipe(source->descriptor);
    while (source->raw.length < 2 && !source->ended)
        if (!read_raw(source, &source->raw, 2, READ_WAITING, error))
            return false;
    if (source->raw.length)
        source->ended = false; /* those bytes have still to be handed on */
    if (text_starts_with(buffer_text(&source->raw), "\x1F\x8B"))
        source->gzip = gzip_new();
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

static Text unused(const Source *source) { return text_from(buffer_text(&source->raw), source->raw_used); }

/* Reads more only when what is in hand gives nothing, so that a live stream's rows are not kept waiting. */
static bool read_gzip(Source *source, Buffer *into, size_t most, Patience patience, Error *error)
{
    const size_t before = into->length;
    for (;;) {
        Text input = unused(source);
        if (!gzip_inflate(source->gzip, &input, into, most))
            return fail(error, "%s: the gzip data is damaged; get the file again", source->name);
        source->raw_used = source->raw.length - input.length;
        if (into->length > before)
            return true;
        buffer_drop_front(&source->raw, source->raw_used);
        source->raw_used = 0;
        if (!read_raw(source, &source->raw, RAW_BYTES, patience, error))
            return false;
        if (source->ended && (input.length || gzip_is_within_member(source->gzip)))
            return fail(error, "%s: the gzip data is truncated; get the whole file", source->name);
        if (source->raw.length == input.length)
            return true;
    }
}

bool source_read(Source *source, Buffer *into, size_t most, Patience patience, Error *error)
{
    if (source->ended)
        return true;
    if (source->gzip)
        return read_gzip(source, into, most, patience, error);
    const Text waiting = {unused(source).bytes, smaller(unused(source).length, most)};
    if (!waiting.length)
        return read_raw(source, into, most, patience, error);
    buffer_add(into, waiting);
    source->raw_used += waiting.length;
    return true;
}

void source_close(Source *source)
{
    if (source->name && source->descriptor >= 0)
        close(source->descriptor);
    free(source->gzip);
    buffer_free(&source->raw);
    *source = (Source){0};
}
