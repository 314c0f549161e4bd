#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static bool cannot_write(const Output *output, Error *error)
{
    return fail(error, "%s: cannot write: %s", output->name, strerror(errno));
}

static char *name_beside(const char *target)
{
    OWNED char *copy = duplicate_string(target);
    Buffer name = {0};
    buffer_printf(&name, "%s/.prml-%ld-%d", dirname(copy), (long)getpid(), (int)(arc4random() >> 1));
    buffer_string(&name);
    return name.bytes;
}

/* The new file has no name until it is whole, so a kill leaves nothing; not every file system can do that. */
static int open_replacement(Output *output)
{
    OWNED char *copy = duplicate_string(output->target);
    const int descriptor = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        return descriptor;
    output->temporary = name_beside(output->target);
    return open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

/* Sets errno and returns -1 on failure. Only a regular file is replaced; anything else is written through. */
static int open_path(Output *output, const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        output->target = duplicate_string(path);
        return open_replacement(output);
    }
    if (!S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    if (access(path, W_OK) != 0)
        return -1;
    output->target = realpath(path, NULL);
    if (!output->target)
        return -1;
    const int descriptor = open_replacement(output);
    if (descriptor >= 0)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

bool output_open(Output *output, const char *path, Error *error)
{
    *output = (Output){.descriptor = -1, .name = path};
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        output->name = "standard output";
        output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    } else {
        output->descriptor = open_path(output, path);
    }
    if (output->descriptor < 0)
        return cannot_write(output, error);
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
    if (!output->target)
        return true;
    if (fsync(output->descriptor) != 0)
        return cannot_write(output, error);
    if (!output->temporary) {
        char self[64];
        snprintf(self, sizeof self, "/proc/self/fd/%d", output->descriptor);
        output->temporary = name_beside(output->target);
        if (linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0)
            return cannot_write(output, error);
    }
    if (rename(output->temporary, output->target) != 0)
        return cannot_write(output, error);
    return true;
}

void output_close(Output *output)
{
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (Output){.descriptor = -1};
}
