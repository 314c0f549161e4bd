/*
 * Each line of the membership file is ID:CONTROLLERS:PATH. Version 1 has a tree of groups for each
 * controller, in a folder of that name. Version 2 has one tree, whose line names no controller. A group is
 * bound by those above it too, so the limit is the least on the way up to the root. A container may have its
 * own group mounted as the root; the folders of the path are then missing, and the root has the limit.
 */
#include "base/cgroup.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/buffer.h"

enum { MEMBERSHIP_ROOM = 1 << 13, VALUE_ROOM = 64 };

/* The start of a file as a C string, which is empty if the file cannot be read. */
static void read_start(const char *path, char *text, size_t room)
{
    text[0] = '\0';
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    const ssize_t length = read(descriptor, text, room - 1);
    if (length > 0)
        text[length] = '\0';
    close(descriptor);
}

/* The number at this place in a group's file. "max", -1 and a missing file all mean no limit. */
static double read_limit(Text group, const char *file, size_t place)
{
    SCOPED(buffer_free) Buffer path = {0};
    buffer_add(&path, group);
    buffer_add(&path, text_of(file));
    char text[VALUE_ROOM];
    read_start(buffer_string(&path), text, sizeof text);
    char *rest = text;
    long long number = 0;
    for (size_t i = 0; i <= place; i++)
        number = strtoll(rest, &rest, 10);
    return number > 0 ? (double)number : INFINITY;
}

static double bytes_v1(Text group) { return read_limit(group, "/memory.limit_in_bytes", 0); }
static double bytes_v2(Text group) { return read_limit(group, "/memory.max", 0); }

/* A group may use its quota of processor time in each period. */
static double cpus_v1(Text group)
{
    const double quota = read_limit(group, "/cpu.cfs_quota_us", 0);
    return isinf(quota) ? quota : quota / read_limit(group, "/cpu.cfs_period_us", 0);
}

static double cpus_v2(Text group)
{
    const double quota = read_limit(group, "/cpu.max", 0);
    return isinf(quota) ? quota : quota / read_limit(group, "/cpu.max", 1);
}

static bool lists_controller(Text controllers, const char *controller)
{
    SCOPED(buffer_free) Buffer words = {0};
    buffer_add(&words, controllers);
    for (size_t i = 0; i < words.length; i++)
        if (words.bytes[i] == ',')
            words.bytes[i] = ' ';
    return *controller ? word_listed(buffer_string(&words), controller) : !controllers.length;
}

/* The path of the group in a controller's tree, or in version 2's for "". Its bytes are NULL if it has none.
 */
static Text find_group(const char *lines, const char *controller)
{
    for (const char *line = lines; *line; line += strspn(line, "\n")) {
        const char *end = line + strcspn(line, "\n");
        const char *first = memchr(line, ':', (size_t)(end - line));
        const char *second = first ? memchr(first + 1, ':', (size_t)(end - first - 1)) : NULL;
        if (second && lists_controller((Text){first + 1, (size_t)(second - first - 1)}, controller))
            return (Text){second + 1, (size_t)(end - second - 1)};
        line = end;
    }
    return (Text){0};
}

typedef struct {
    const char *name;
    double (*limit_v1)(Text group), (*limit_v2)(Text group);
} Controller;

static double least_limit(const char *lines, const char *root, Controller controller)
{
    const Text path_v1 = find_group(lines, controller.name);
    const Text path = path_v1.bytes ? path_v1 : find_group(lines, "");
    /* A group outside the mounted tree has a path that climbs out of it. */
    if (!path.bytes || text_starts_with(path, "/.."))
        return INFINITY;
    SCOPED(buffer_free) Buffer folder = {0};
    buffer_printf(&folder, "%s/%s", root, path_v1.bytes ? controller.name : "");
    const size_t tree_length = folder.length;
    if (path.length > 1)
        buffer_add(&folder, path);
    buffer_add_byte(&folder, '/');

    double (*const limit_of)(Text) = path_v1.bytes ? controller.limit_v1 : controller.limit_v2;
    double least = INFINITY;
    for (size_t length = tree_length; length < folder.length; length++)
        if (folder.bytes[length] == '/')
            least = fmin(least, limit_of((Text){folder.bytes, length}));
    return least;
}

CgroupLimits cgroup_limits(const char *membership, const char *root)
{
    OWNED char *lines = reallocate(NULL, MEMBERSHIP_ROOM, 1);
    read_start(membership, lines, MEMBERSHIP_ROOM);
    return (CgroupLimits){least_limit(lines, root, (Controller){"memory", bytes_v1, bytes_v2}),
                          least_limit(lines, root, (Controller){"cpu", cpus_v1, cpus_v2})};
}
