#include "base/system.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, PIPE_BYTES = 1 << 20 };

size_t system_cpu_count(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 1;
    return (size_t)CPU_COUNT(&cpus);
}

double system_memory_bytes(void) { return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE); }

uint64_t system_random_seed(void)
{
    uint64_t seed;
    arc4random_buf(&seed, sizeof seed);
    return seed;
}

bool system_path_exists(const char *path) { return access(path, F_OK) == 0; }

void *system_allocate_pages(size_t *size)
{
    const size_t alignment = *size < HUGE_PAGE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES;
    *size = (*size + alignment - 1) / alignment * alignment;
    void *memory = aligned_alloc(alignment, *size);
    if (memory && alignment == HUGE_PAGE_BYTES)
        madvise(memory, *size, MADV_HUGEPAGE);
    return memory;
}

void system_enlarge_pipe(int descriptor)
{
#ifdef F_SETPIPE_SZ
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
#else
    (void)descriptor;
#endif
}
