#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/replacement.h"
#include "base/system.h"

enum { MOST_LINKS = 40, NO_DESCRIPTOR = -1, OTHERS_DESCRIPTOR = -2 };

static bool cannot_write(const Output *output, Error *error)
{
    return fail(error, "%s: cannot write: %s", output->name, strerror(errno));
}

/* The descriptor that a path such as /dev/fd/3 stands for. */
static int descriptor_named(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (strcmp(path, standard[i]) == 0)
            return (int)i;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!*name || name[strspn(name, "0123456789")])
        return NO_DESCRIPTOR;
    OWNED char *copy = duplicate_string(path);
    const char *folder = dirname(copy);
    OWNED char *resolved = realpath(folder, NULL);
    const FolderKind kind = system_folder_kind(resolved ? resolved : folder);
    if (kind == FOLDER_OF_OWN_DESCRIPTORS)
        return (int)smaller(strtoul(name, NULL, 10), INT_MAX);
    return kind == FOLDER_OF_FILES ? NO_DESCRIPTOR : OTHERS_DESCRIPTOR;
}

/* Replaces the path of a link by that of its target. False if it is no link. */
static bool follow_link(Buffer *path)
{
    char target[PATH_MAX];
    const ssize_t length = readlink(buffer_string(path), target, sizeof target);
    if (length <= 0)
        return false;
    const char *slash = strrchr(path->bytes, '/');
    path->length = slash && target[0] != '/' ? (size_t)(slash + 1 - path->bytes) : 0;
    buffer_add(path, (Text){target, (size_t)length});
    return true;
}

/* Follows links to their end, which need not exist, or until one stands for a descriptor. Returns that. */
static int follow_links(Buffer *path)
{
    for (size_t i = 0; i <= MOST_LINKS; i++) {
        const int descriptor = descriptor_named(buffer_string(path));
        if (descriptor != NO_DESCRIPTOR || !follow_link(path))
            return descriptor;
    }
    return NO_DESCRIPTOR;
}

/* The copy shares the descriptor's position, and appends if it does. */
static int copy_descriptor(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

/* Sets errno and returns -1 on failure. Only a regular file is replaced; anything else is written through. */
static int open_path(Output *output, const char *path)
{
    SCOPED(buffer_free) Buffer end = {0};
    buffer_add(&end, text_of(path));
    const int descriptor = follow_links(&end);
    if (descriptor == OTHERS_DESCRIPTOR)
        return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    if (descriptor != NO_DESCRIPTOR)
        return copy_descriptor(descriptor);
    /* This also fails on a loop of links, and on one that the system forbids this user to follow. */
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    output->target = duplicate_string(buffer_string(&end));
    return replacement_open(output->target);
}

bool output_open(Output *output, const char *path, Error *error)
{
    const bool standard = !path || strcmp(path, "-") == 0;
    *output = (Output){.name = standard ? "standard output" : path};
    output->descriptor = standard ? copy_descriptor(STDOUT_FILENO) : open_path(output, path);
    if (output->descriptor < 0)
        return cannot_write(output, error);
    if ((fcntl(output->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return fail(error, "%s: cannot write: it is not open for writing; redirect it with > or >>",
                    output->name);
    return true;
}

bool output_write(Output *output, Text bytes, Error *error)
{
    if (!file_write(output->descriptor, bytes))
        return cannot_write(output, error);
    return true;
}

bool output_drain(Output *output, Buffer *buffer, Error *error)
{
    const Text bytes = buffer_text(buffer);
    buffer->length = 0;
    return output_write(output, bytes, error);
}

bool output_finish(Output *output, Error *error)
{
    if (output->target && !replacement_commit(output->descriptor, output->target))
        return cannot_write(output, error);
    return true;
}

void output_close(Output *output)
{
    file_close(&output->descriptor);
    free(output->target);
    *output = (Output){.descriptor = -1};
}
