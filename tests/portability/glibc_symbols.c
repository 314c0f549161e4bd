/* Debian's libraries were compiled for glibc. With these few of its symbols they also run on musl. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are glibc's. */
void *__memset_chk(void *to, int byte, size_t size, size_t room);
int __fprintf_chk(FILE *stream, int flag, const char *format, ...) __attribute__((format(printf, 3, 4)));
int __printf_chk(int flag, const char *format, ...) __attribute__((format(printf, 2, 3)));
int __sprintf_chk(char *to, int flag, size_t room, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
    (void)room;
    return memset(to, byte, size);
}

/* Rmath prints only warnings, which the commands discard. */
int __fprintf_chk(FILE *stream, int flag, const char *format, ...)
{
    (void)stream, (void)flag, (void)format;
    return 0;
}

int __printf_chk(int flag, const char *format, ...)
{
    (void)flag, (void)format;
    return 0;
}

int __sprintf_chk(char *to, int flag, size_t room, const char *format, ...)
{
    (void)flag;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(to, room, format, arguments);
    va_end(arguments);
    return length;
}
/* NOLINTEND(bugprone-reserved-identifier) */
