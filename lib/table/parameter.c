#include "table/parameter.h"

#include "base/buffer.h"

const Parameter *parameter_find(const Parameter *const *lists, const char *name)
{
    const Parameter *by_prefix = NULL;
    for (; *lists; lists++) {
        for (const Parameter *parameter = *lists; parameter->name; parameter++) {
            if (parameter->name[0] != name[0])
                continue;
            if (!parameter->prefix && strcmp(parameter->name, name) == 0)
                return parameter;
            if (parameter->prefix && text_starts_with(text_of(name), parameter->name))
                by_prefix = parameter;
        }
    }
    return by_prefix;
}
