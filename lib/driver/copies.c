#include "driver/copies.h"

#include <unistd.h>

#include "base/file.h"

enum { COPY_BYTES = 1 << 18 };

/* `start` is what has been read from the source so far. */
static bool add_copy(InputCopies *copies, Text start, Source *source, Error *error)
{
    const int copy = temporary_open(error);
    if (copy < 0)
        return false;
    copies->descriptors[copies->count++] = copy;
    if (!temporary_write(copy, start, error))
        return false;
    SCOPED(buffer_free) Buffer bytes = {0};
    while (!source->ended) {
        bytes.length = 0;
        if (!source_read(source, &bytes, COPY_BYTES, READ_WAITING, error) ||
            !temporary_write(copy, buffer_text(&bytes), error))
            return false;
    }
    return true;
}

bool input_copies_make(InputCopies *copies, const Task *task, Stream *first, Error *error)
{
    copies->descriptors = NEW(int, task_input_count(task));
    if (first && !add_copy(copies, stream_unwind(first), &first->source, error))
        return false;
    while (copies->count < task_input_count(task)) {
        SCOPED(source_close) Source source = {0};
        if (!source_open(&source, task_input(task, copies->count), error) ||
            !add_copy(copies, text_of(""), &source, error))
            return false;
    }
    return true;
}

void input_copies_free(InputCopies *copies)
{
    for (size_t i = 0; i < copies->count; i++)
        close(copies->descriptors[i]);
    free(copies->descriptors);
}
