/*
 * full_pipe DESCRIPTOR COMMAND...: runs the command with that descriptor on a non-blocking pipe that is full,
 * and copies what it writes there to standard output. The exit status is the command's.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { MILLISECONDS_FULL = 300 };

int main(int argc, char **argv)
{
    int ends[2];
    if (argc < 3 || pipe(ends) != 0 || fcntl(ends[1], F_SETFL, O_NONBLOCK) != 0)
        return 2;
    size_t filling = 0;
    while (write(ends[1], "", 1) == 1)
        filling++;
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], argv[1][0] - '0');
        execvp(argv[2], argv + 2);
        _exit(2);
    }
    close(ends[1]);
    /* This ends early if the command gives up. */
    poll(&(struct pollfd){ends[0]}, 1, MILLISECONDS_FULL);
    char bytes[4096];
    for (;;) {
        const ssize_t count = read(ends[0], bytes, sizeof bytes);
        if (count <= 0)
            break;
        const size_t skipped = smaller(filling, (size_t)count);
        filling -= skipped;
        file_write(STDOUT_FILENO, (Text){bytes + skipped, (size_t)count - skipped});
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}
