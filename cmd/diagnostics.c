#include "diagnostics.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/labels.h"

enum { MOST_WARNINGS = 20 };
#define SECONDS_BEFORE_PROGRESS 2.0
#define SECONDS_BETWEEN_PROGRESS 0.25
#define ERASE_LINE "\r\033[K"

static const char *exhausted_program;

/* Other threads may be at work, so nothing is torn down; -o's new file has no name yet, and vanishes. */
static void exit_out_of_memory(void)
{
    char line[MESSAGE_SIZE];
    snprintf(line, sizeof line,
             "%s: out of memory; allow more, or use fewer threads (-j), variables or groups\n",
             exhausted_program);
    file_write(STDERR_FILENO, text_of(line));
    _exit(STATUS_FAILED);
}

void diagnostics_catch_exhaustion(const char *program)
{
    exhausted_program = program;
    memory_on_exhaustion(exit_out_of_memory);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void diagnostics_init(Diagnostics *diagnostics, const char *program, bool quiet, bool progress)
{
    const bool terminal = isatty(STDERR_FILENO);
    *diagnostics = (Diagnostics){program, quiet, terminal, .next_progress = INFINITY};
    if (progress)
        diagnostics->next_progress = 0;
    else if (terminal && !quiet)
        diagnostics->next_progress = now() + SECONDS_BEFORE_PROGRESS;
}

static void write_line(Diagnostics *diagnostics, const char *kind, const char *message, bool passing)
{
    SCOPED(buffer_free) Buffer line = {0};
    buffer_printf(&line, "%s%s: %s", diagnostics->progress_showing ? ERASE_LINE : "", diagnostics->program,
                  kind);
    label_display(text_of(message), &line);
    diagnostics->progress_showing = passing && diagnostics->terminal;
    if (!diagnostics->progress_showing)
        buffer_add_byte(&line, '\n');
    file_write(STDERR_FILENO, buffer_text(&line));
}

static void show_warning(void *context, const char *message)
{
    Diagnostics *diagnostics = context;
    if (names_find(&diagnostics->warned, message) != NOT_FOUND)
        return;
    if (diagnostics->warned.count == MOST_WARNINGS) {
        diagnostics->withheld++;
        return;
    }
    names_add(&diagnostics->warned, message);
    write_line(diagnostics, "warning: ", message, false);
}

/*
 * Progress is shown a few times a second. Once it has begun, the first message of each new stage is shown as
 * well. A stage is known by the words before a message's first digit.
 */
static void show_progress(void *context, const char *message)
{
    Diagnostics *diagnostics = context;
    const uint64_t stage = hash_bytes((Text){message, strcspn(message, "0123456789")}, 0);
    if (now() < diagnostics->next_progress && (!diagnostics->stage || stage == diagnostics->stage))
        return;
    diagnostics->stage = stage;
    diagnostics->next_progress = now() + SECONDS_BETWEEN_PROGRESS;
    write_line(diagnostics, "", message, true);
}

Reporter diagnostics_reporter(Diagnostics *diagnostics)
{
    return (Reporter){diagnostics->quiet ? NULL : show_warning,
                      isinf(diagnostics->next_progress) ? NULL : show_progress, diagnostics};
}

void diagnostics_finish(Diagnostics *diagnostics, const Error *error)
{
    if (diagnostics->withheld) {
        SCOPED(buffer_free) Buffer message = {0};
        buffer_printf(&message, "%zu more warnings are not shown", diagnostics->withheld);
        write_line(diagnostics, "warning: ", buffer_string(&message), false);
    }
    if (error)
        write_line(diagnostics, "", error->message, false);
    if (diagnostics->progress_showing)
        file_write(STDERR_FILENO, text_of(ERASE_LINE));
    names_free(&diagnostics->warned);
}
