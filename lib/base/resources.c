/*
 * The program and its libraries come off the lowest limit on memory first. A quarter of the rest is for the
 * rows that a fit keeps, and a quarter for the threads, with their stacks and the blocks that they work on.
 * That leaves half for the model, which is what memory_admits allows it.
 */
#include "base/resources.h"

#include <math.h>
#include <pthread.h>
#include <sys/resource.h>

#include "base/system.h"

enum { PROGRAM_BYTES = 16 << 20, THREAD_BYTES = 8 << 20 };

static double bytes_of(struct rlimit limit)
{
    return limit.rlim_cur == RLIM_INFINITY ? INFINITY : (double)limit.rlim_cur;
}

double resources_address_space(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? bytes_of(limit) : INFINITY;
}

static double data_space(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_DATA, &limit) == 0 ? bytes_of(limit) : INFINITY;
}

/* They are read once, since the control group's take several files. */
static pthread_once_t limits_read = PTHREAD_ONCE_INIT;
static MemoryLimits memory_limits;
static double cpu_quota;

static void read_limits(void)
{
    const CgroupLimits cgroup = system_cgroup_limits();
    const double process = fmin(resources_address_space(), data_space());
    memory_limits = (MemoryLimits){system_memory_bytes(), cgroup.bytes, process};
    cpu_quota = cgroup.cpus;
}

MemoryLimits resources_memory(void)
{
    pthread_once(&limits_read, read_limits);
    return memory_limits;
}

static double quarter_of_memory(void)
{
    const MemoryLimits limits = resources_memory();
    const double lowest = fmin(limits.physical, fmin(limits.cgroup, limits.process));
    return fmax(lowest - PROGRAM_BYTES, 0) / 4;
}

static bool threads_by_default;

size_t resources_default_threads(void)
{
    threads_by_default = true;
    return system_cpu_count();
}

size_t resources_trim_threads(size_t threads)
{
    if (threads <= 1 || !threads_by_default)
        return threads;
    pthread_once(&limits_read, read_limits);
    const double allowed = fmin(ceil(cpu_quota), quarter_of_memory() / THREAD_BYTES);
    return (size_t)fmax(fmin((double)threads, allowed), 1);
}

size_t resources_budget(size_t wanted) { return (size_t)fmin((double)wanted, quarter_of_memory()); }
