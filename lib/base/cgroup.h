/* The limits that containers and job schedulers set through control groups, of either version. */
#pragma once

/* Each is infinite where there is no limit. */
typedef struct {
    double bytes, cpus;
} CgroupLimits;

/* `membership` is the file that lists a process's groups, and `root` is where the groups are mounted. */
CgroupLimits cgroup_limits(const char *membership, const char *root);
