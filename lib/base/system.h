/* All that the library asks of Linux or glibc. On any other system each function has a POSIX form. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cgroup.h"

/* The CPUs that this process may run on, or 1 if the system does not tell. */
size_t system_cpu_count(void);
double system_memory_bytes(void);
CgroupLimits system_cgroup_limits(void);

/* Fits malloc to the work, and to a limit on the address space. Call it before any thread starts. */
void system_tune_allocator(double address_space_bytes);
/*
 * Memory that is not zeroed, aligned to a cache line, and in huge pages if it is large and the system has
 * them. It rounds `*size` up. Release it with `free`. NULL if there is none.
 */
void *system_allocate_pages(size_t *size);

enum { CACHE_LINE_BYTES = 64 };

/* A seed that differs from run to run. */
uint64_t system_random_seed(void);

bool system_path_exists(const char *path);
/* Lets the writer of a pipe run further ahead of its reader, where the system allows it. */
void system_enlarge_pipe(int descriptor);
/* A path by which any process can open its standard input anew, or NULL. */
const char *system_stdin_path(void);

typedef enum { FOLDER_OF_FILES, FOLDER_OF_OWN_DESCRIPTORS, FOLDER_OF_OTHERS_DESCRIPTORS } FolderKind;

/* What the names in a folder stand for. Its path has no links, and no slash at its end. */
FolderKind system_folder_kind(const char *folder);

/* A new file in the folder that has no name, open to read and write; or -1 if the system cannot make one. */
int system_open_nameless(const char *folder);
/* Gives such a file a name. It may fail where a copy would succeed. */
bool system_name_file(int descriptor, const char *path);
/* Gives an open file the access control list of another, or none if that has none. Sets errno on failure. */
bool system_copy_acl(const char *path, int descriptor);
