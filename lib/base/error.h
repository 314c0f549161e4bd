/* Errors travel up as a status and a message; warnings and progress go out by callback. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* The values are the commands' exit statuses. */
typedef enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE } Status;

enum { MESSAGE_SIZE = 1024 };

typedef struct {
    Status status;
    char message[MESSAGE_SIZE]; /* "cause; remedy" */
} Error;

void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each is false, for `return fail(...)`. */
#define fail(error, ...) (error_set(error, STATUS_FAILED, __VA_ARGS__), false)
#define fail_usage(error, ...) (error_set(error, STATUS_USAGE, __VA_ARGS__), false)
#define fail_within(error, ...) (error_prefix(error, __VA_ARGS__), false)

/* Either callback may be NULL. They are never called from two threads at once. */
typedef struct {
    void (*warning)(void *context, const char *message);
    void (*progress)(void *context, const char *message);
    void *context;
} Reporter;

void report_warning(const Reporter *reporter, const char *format, ...) PRINTF_LIKE(2, 3);
void report_progress(const Reporter *reporter, const char *format, ...) PRINTF_LIKE(2, 3);
