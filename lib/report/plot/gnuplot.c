/* Runs gnuplot without a shell. Its three streams are unlinked files, so neither side can block the other. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "report/plot/canvas.h"

enum { STREAMS = 3 };

extern char **environ;

typedef struct {
    int descriptors[STREAMS];
} Streams;

static void streams_close(Streams *streams)
{
    for (size_t i = 0; i < STREAMS; i++)
        if (streams->descriptors[i] >= 0)
            close(streams->descriptors[i]);
}

static bool read_back(int descriptor, Buffer *into, Error *error)
{
    const off_t end = lseek(descriptor, 0, SEEK_END);
    const size_t size = end > 0 ? (size_t)end : 0;
    if (!temporary_read(descriptor, buffer_room(into, size), size, 0, error))
        return false;
    into->length += size;
    return true;
}

/* gnuplot starts with the terminal that GNUTERM names. If it lacks that, it misreads the script. */
static char **environment_without_terminal(void)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **variables = NEW(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!text_starts_with(text_of(environ[i]), "GNUTERM="))
            variables[kept++] = environ[i];
    return variables;
}

static bool spawn_and_wait(const Streams *streams, int *status, Error *error)
{
    /*
     * -d keeps ~/.gnuplot out. The script is named as a file where that is possible, because gnuplot reads a
     * file in blocks but its standard input a byte at a time.
     */
    char name[] = "gnuplot", defaults[] = "-d";
    char *const arguments[] = {name, defaults, (char *)system_stdin_path(), NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        out_of_memory();
    for (int i = 0; !failure && i < STREAMS; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, streams->descriptors[i], i);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the status is lost */
    pid_t child = 0;
    OWNED char **environment = environment_without_terminal();
    if (!failure)
        failure = posix_spawnp(&child, name, &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return fail(error,
                    "cannot run gnuplot: %s; install it (on Debian: apt install gnuplot-nox), or write its "
                    "script with -T gnuplot",
                    strerror(failure));
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return fail(error, "cannot wait for gnuplot: %s", strerror(errno));
    return true;
}

static Text last_line(Text text)
{
    while (text.length && is_line_end(text.bytes[text.length - 1]))
        text.length--;
    const char *end = text_find_last(text, '\n');
    return text_trim(end ? (Text){end + 1, text.length - (size_t)(end + 1 - text.bytes)} : text);
}

bool gnuplot_run(Text script, Buffer *picture, Error *error)
{
    SCOPED(streams_close) Streams streams = {{-1, -1, -1}};
    for (size_t i = 0; i < STREAMS; i++) {
        streams.descriptors[i] = temporary_open(error);
        if (streams.descriptors[i] < 0)
            return false;
    }
    if (!temporary_write(streams.descriptors[STDIN_FILENO], script, error))
        return false;
    lseek(streams.descriptors[STDIN_FILENO], 0, SEEK_SET);
    int status = 0;
    SCOPED(buffer_free) Buffer complaints = {0};
    if (!spawn_and_wait(&streams, &status, error) ||
        !read_back(streams.descriptors[STDOUT_FILENO], picture, error) ||
        !read_back(streams.descriptors[STDERR_FILENO], &complaints, error))
        return false;
    const Text complaint = last_line(buffer_text(&complaints));
    if (status != 0 || !picture->length)
        return fail(error, "gnuplot failed (%.*s); -T gnuplot shows the script that it was given",
                    (int)smaller(complaint.length, 200), complaint.bytes);
    return true;
}
