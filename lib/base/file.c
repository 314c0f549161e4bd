#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool file_write(int descriptor, Text bytes)
{
    size_t done = 0;
    while (done < bytes.length) {
        const ssize_t written = write(descriptor, bytes.bytes + done, bytes.length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static const char *temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

static bool temporary_failed(const char *action, Error *error)
{
    return fail(error, "cannot %s a temporary file in %s: %s; set TMPDIR to a directory with room", action,
                temporary_directory(), strerror(errno));
}

int temporary_open(Error *error)
{
    SCOPED(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s/prml-XXXXXX", temporary_directory());
    buffer_string(&path);
    const int descriptor = mkostemp(path.bytes, O_CLOEXEC);
    if (descriptor < 0)
        temporary_failed("create", error);
    else
        unlink(path.bytes);
    return descriptor;
}

bool temporary_write(int descriptor, Text bytes, Error *error)
{
    if (!file_write(descriptor, bytes))
        return temporary_failed("write", error);
    return true;
}

bool temporary_read(int descriptor, void *into, size_t size, size_t offset, Error *error)
{
    if (pread(descriptor, into, size, (off_t)offset) != (ssize_t)size)
        return temporary_failed("read", error);
    return true;
}
