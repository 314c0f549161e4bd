/* Prints the bytes and the CPUs that mock control groups allow: cgroup MEMBERSHIP ROOT. */
#include <stdio.h>

#include "base/cgroup.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const CgroupLimits limits = cgroup_limits(argv[1], argv[2]);
    printf("%.0f %g\n", limits.bytes, limits.cpus);
    return 0;
}
