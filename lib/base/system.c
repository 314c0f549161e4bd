/*
 * Each call that only Linux or glibc has is followed by its POSIX form. -DPOSIX_ONLY chooses those forms on
 * Linux too, so that the tests can run them. tests/check-includes keeps such calls out of other files.
 */
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

#if defined(__linux__) && !defined(POSIX_ONLY)
#define ON_LINUX
#include <fnmatch.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/xattr.h>
#endif

enum { HUGE_PAGE_BYTES = 2 << 20, PIPE_BYTES = 1 << 20, PATH_ROOM = 64 };

size_t system_cpu_count(void)
{
#ifdef ON_LINUX
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        return (size_t)CPU_COUNT(&cpus);
#endif
#ifdef _SC_NPROCESSORS_ONLN
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    if (online > 0)
        return (size_t)online;
#endif
    return 1;
}

double system_memory_bytes(void)
{
#ifdef _SC_PHYS_PAGES
    const long pages = sysconf(_SC_PHYS_PAGES);
    if (pages > 0)
        return (double)pages * (double)sysconf(_SC_PAGESIZE);
#endif
    return INFINITY;
}

CgroupLimits system_cgroup_limits(void)
{
#ifdef ON_LINUX
    return cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
#else
    return (CgroupLimits){INFINITY, INFINITY};
#endif
}

void system_tune_allocator(double address_space_bytes)
{
#if defined(ON_LINUX) && defined(__GLIBC__)
    enum { KEPT_FREE_BYTES = 16 << 20, GROWTH_BYTES = 1 << 20, SPACE_PER_ARENA = 1 << 30, MOST_ARENAS = 256 };
    /* Each block's arrays are freed and allocated again. Keeping the memory saves page faults. */
    mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    /* A thread's heap grows by a system call that stalls the others' page faults. */
    mallopt(M_TOP_PAD, GROWTH_BYTES);
    /* A thread's own arena takes 64 MB of addresses, however little it holds. */
    if (isfinite(address_space_bytes))
        mallopt(M_ARENA_MAX, (int)fmin(1 + address_space_bytes / SPACE_PER_ARENA, MOST_ARENAS));
#else
    (void)address_space_bytes;
#endif
}

void *system_allocate_pages(size_t *size)
{
    const size_t alignment = *size < HUGE_PAGE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES;
    *size = (*size + alignment - 1) / alignment * alignment;
    void *memory = aligned_alloc(alignment, *size);
#ifdef ON_LINUX
    if (memory && alignment == HUGE_PAGE_BYTES)
        madvise(memory, *size, MADV_HUGEPAGE);
#endif
    return memory;
}

uint64_t system_random_seed(void)
{
#ifdef ON_LINUX
    uint64_t seed;
    if (getentropy(&seed, sizeof seed) == 0)
        return seed;
#endif
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 40;
}

bool system_path_exists(const char *path) { return access(path, F_OK) == 0; }

void system_enlarge_pipe(int descriptor)
{
#ifdef ON_LINUX
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
#else
    (void)descriptor;
#endif
}

const char *system_stdin_path(void)
{
#ifdef ON_LINUX
    if (access("/proc/self/fd", X_OK) == 0)
        return "/proc/self/fd/0";
#endif
    return NULL;
}

/* Whether `known` is the folder, as it is spelt or once its links are followed. */
static bool leads_to(const char *known, const char *folder)
{
    OWNED char *resolved = realpath(known, NULL);
    return strcmp(resolved ? resolved : known, folder) == 0;
}

FolderKind system_folder_kind(const char *folder)
{
    if (leads_to("/dev/fd", folder))
        return FOLDER_OF_OWN_DESCRIPTORS;
#ifdef ON_LINUX
    if (leads_to("/proc/self/fd", folder) || leads_to("/proc/thread-self/fd", folder))
        return FOLDER_OF_OWN_DESCRIPTORS;
    if (fnmatch("/proc/*/fd", folder, 0) == 0)
        return FOLDER_OF_OTHERS_DESCRIPTORS;
#endif
    return FOLDER_OF_FILES;
}

int system_open_nameless(const char *folder)
{
#ifdef ON_LINUX
    return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
#else
    (void)folder;
    return -1;
#endif
}

bool system_name_file(int descriptor, const char *path)
{
#ifdef ON_LINUX
    char self[PATH_ROOM];
    snprintf(self, sizeof self, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
#else
    (void)descriptor;
    (void)path;
    return false;
#endif
}

bool system_copy_acl(const char *path, int descriptor)
{
#ifdef ON_LINUX
    enum { MOST_ACL_BYTES = 1 << 16 };
    static const char name[] = "system.posix_acl_access";
    OWNED char *list = reallocate(NULL, MOST_ACL_BYTES, 1);
    const ssize_t size = getxattr(path, name, list, MOST_ACL_BYTES);
    if (size >= 0)
        return fsetxattr(descriptor, name, list, (size_t)size, 0) == 0;
    /* The new file may have taken a list from its folder. */
    if (errno == ENODATA)
        fremovexattr(descriptor, name);
#else
    (void)path;
    (void)descriptor;
#endif
    return true;
}
