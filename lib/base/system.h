/* The library's calls to the operating system, apart from those for input, output and threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The CPUs that this process may run on, or 1 if the system does not tell. */
size_t system_cpu_count(void);
double system_memory_bytes(void);
/* A seed that differs from run to run. */
uint64_t system_random_seed(void);
bool system_path_exists(const char *path);
/*
 * Memory that is not zeroed, aligned to a cache line, and in huge pages if it is large and the system has
 * them. It rounds `*size` up. Release it with `free`. NULL if there is none.
 */
void *system_allocate_pages(size_t *size);
/* Lets the writer of a pipe run further ahead of its reader, where the system allows it. */
void system_enlarge_pipe(int descriptor);

enum { CACHE_LINE_BYTES = 64 };
