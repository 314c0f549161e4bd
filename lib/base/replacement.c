/*
 * The new contents gather in a file without a name, so a failure or a kill leaves nothing behind. Once whole,
 * the file takes the old one's owner and permissions, gets a name beside it, and is renamed over it. Where
 * the system cannot name such a file, a copy gets the name.
 *
 * A rename is refused in a folder that the user cannot write and over a mount point, and only root can give a
 * file to another owner. In those cases the contents are copied into the old file, which is not atomic.
 * Signals wait until either way is finished.
 */
#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"

enum { COPY_BYTES = 1 << 16, PERMISSIONS = 07777 };

typedef struct {
    int descriptor;
    off_t size;
    const char *path;
    const struct stat *old; /* NULL if there is no file at the path */
} Replacement;

/* Whether errno says that this way is barred, as against a fault such as a full disk. */
static bool was_refused(void)
{
    return errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY || errno == EINVAL ||
           errno == ENOTSUP;
}

int replacement_open(const char *path)
{
    const bool exists = system_path_exists(path);
    if (exists && access(path, W_OK) != 0)
        return -1;
    OWNED char *copy = duplicate_string(path);
    const int descriptor = file_open_nameless(dirname(copy));
    if (descriptor < 0 && exists && was_refused())
        return file_open_nameless(temporary_directory());
    return descriptor;
}

/* Copies the bytes from `start` up to `end` to the same place in another file. */
static bool copy_range(int from, int to, off_t start, off_t end)
{
    OWNED char *bytes = reallocate(NULL, COPY_BYTES, 1);
    if (lseek(to, start, SEEK_SET) < 0)
        return false;
    while (start < end) {
        const ssize_t count = pread(from, bytes, smaller(COPY_BYTES, (size_t)(end - start)), start);
        if (count <= 0 || !file_write(to, (Text){bytes, (size_t)count}))
            return false;
        start += count;
    }
    return true;
}

/* Some file systems refuse any change of owner or mode, so neither is asked for unless it differs. */
static bool take_permissions(const Replacement *replacement, int descriptor)
{
    const struct stat *old = replacement->old;
    struct stat own;
    if (!old)
        return true;
    if (!system_copy_acl(replacement->path, descriptor) || fstat(descriptor, &own) != 0)
        return false;
    const bool same_owner = own.st_uid == old->st_uid && own.st_gid == old->st_gid;
    if (!same_owner && fchown(descriptor, old->st_uid, old->st_gid) != 0)
        return false;
    return own.st_mode == old->st_mode || fchmod(descriptor, old->st_mode & PERMISSIONS) == 0;
}

static bool copy_to_name(const Replacement *replacement, const char *name)
{
    SCOPED(file_close)
    const int copy = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, replacement->old ? 0600 : 0666);
    return copy >= 0 && copy_range(replacement->descriptor, copy, 0, replacement->size) &&
           take_permissions(replacement, copy) && fsync(copy) == 0;
}

static bool rename_over(const Replacement *replacement)
{
    if (!take_permissions(replacement, replacement->descriptor))
        return false;
    OWNED char *copy = duplicate_string(replacement->path);
    SCOPED(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s/.prml-%016" PRIx64, dirname(copy), system_random_seed());
    const char *name = buffer_string(&path);
    const bool named = system_name_file(replacement->descriptor, name) || copy_to_name(replacement, name);
    if (named && rename(name, replacement->path) == 0)
        return true;
    const int cause = errno;
    unlink(name);
    errno = cause;
    return false;
}

/* The bytes past the old end go first, so that a full disk is met while the old contents still stand. */
static bool overwrite(const Replacement *replacement)
{
    SCOPED(file_close) const int file = open(replacement->path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const off_t size = replacement->size, old_size = replacement->old->st_size;
    if (!copy_range(replacement->descriptor, file, old_size, size)) {
        const int cause = errno;
        if (ftruncate(file, old_size) == 0)
            errno = cause;
        return false;
    }
    return copy_range(replacement->descriptor, file, 0, size < old_size ? size : old_size) &&
           ftruncate(file, size) == 0 && fsync(file) == 0;
}

bool replacement_commit(int descriptor, const char *path)
{
    struct stat own, old;
    if (fsync(descriptor) != 0 || fstat(descriptor, &own) != 0)
        return false;
    const Replacement replacement = {descriptor, own.st_size, path, stat(path, &old) == 0 ? &old : NULL};
    SCOPED(signals_release) const sigset_t held = signals_hold();
    if (rename_over(&replacement))
        return true;
    return replacement.old && was_refused() && overwrite(&replacement);
}
