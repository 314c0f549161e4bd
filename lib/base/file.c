#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/system.h"

/* Whether a write that has failed is worth trying again. */
static bool await_room(int descriptor)
{
    if (errno == EAGAIN && poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1) >= 0)
        return true;
    return errno == EINTR;
}

bool file_write(int descriptor, Text bytes)
{
    size_t done = 0;
    while (done < bytes.length) {
        const ssize_t written = write(descriptor, bytes.bytes + done, bytes.length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (!await_room(descriptor))
            return false;
    }
    return true;
}

int file_open_nameless(const char *folder)
{
    const int nameless = system_open_nameless(folder);
    if (nameless >= 0)
        return nameless;
    SCOPED(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s/.prml-XXXXXX", folder);
    buffer_string(&path);
    SCOPED(signals_release) const sigset_t held = signals_hold();
    const int descriptor = mkostemp(path.bytes, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path.bytes);
    return descriptor;
}

void file_close(const int *descriptor)
{
    const int cause = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    errno = cause;
}

sigset_t signals_hold(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void signals_release(const sigset_t *held) { pthread_sigmask(SIG_SETMASK, held, NULL); }

const char *temporary_directory(void)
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
    const int descriptor = file_open_nameless(temporary_directory());
    if (descriptor < 0)
        temporary_failed("create", error);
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
