/* What a run may use: the least that the machine, the process's limits and its control group allow. */
#pragma once

#include <stddef.h>

/* In bytes; each is infinite where there is no limit. */
typedef struct {
    double physical, cgroup;
    double process; /* the lower of `ulimit -v` and `ulimit -d` */
} MemoryLimits;

MemoryLimits resources_memory(void);
/* `ulimit -v` alone, which costs one system call to learn. */
double resources_address_space(void);

/*
 * The default of -j has two steps, since reading the limits would add a fifteenth to a small run. The first
 * counts the CPUs; call it before any thread starts. The second lowers a number of threads to what the limits
 * allow, just before they start. Unless the first was called, it leaves the user's number alone.
 */
size_t resources_default_threads(void);
size_t resources_trim_threads(size_t threads);
/* The default of --memory: `wanted`, unless that would take too much of the memory that the run may use. */
size_t resources_budget(size_t wanted);
