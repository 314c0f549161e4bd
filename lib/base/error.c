#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_INTO(message, format)                         \
    do {                                                     \
        va_list arguments;                                   \
        va_start(arguments, format);                         \
        vsnprintf(message, MESSAGE_SIZE, format, arguments); \
        va_end(arguments);                                   \
    } while (0)

void error_set(Error *error, Status status, const char *format, ...)
{
    error->status = status;
    FORMAT_INTO(error->message, format);
}

void error_prefix(Error *error, const char *format, ...)
{
    const Error inner = *error;
    FORMAT_INTO(error->message, format);
    const size_t used = strlen(error->message);
    snprintf(error->message + used, MESSAGE_SIZE - used, "%s", inner.message);
}

void report_warning(const Reporter *reporter, const char *format, ...)
{
    if (!reporter->warning)
        return;
    char message[MESSAGE_SIZE];
    FORMAT_INTO(message, format);
    reporter->warning(reporter->context, message);
}

void report_progress(const Reporter *reporter, const char *format, ...)
{
    if (!reporter->progress)
        return;
    char message[MESSAGE_SIZE];
    FORMAT_INTO(message, format);
    reporter->progress(reporter->context, message);
}
