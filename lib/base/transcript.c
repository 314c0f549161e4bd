#include "base/transcript.h"

enum { WARNING = 'w', PROGRESS = 'p' };

static void keep(Transcript *transcript, char kind, const char *message)
{
    buffer_add_byte(&transcript->messages, kind);
    buffer_add(&transcript->messages, (Text){message, strlen(message) + 1});
}

static void keep_warning(void *transcript, const char *message) { keep(transcript, WARNING, message); }
static void keep_progress(void *transcript, const char *message) { keep(transcript, PROGRESS, message); }

Reporter transcript_reporter(Transcript *transcript, const Reporter *listener)
{
    return (Reporter){listener->warning ? keep_warning : NULL, listener->progress ? keep_progress : NULL,
                      transcript};
}

void transcript_replay(Transcript *transcript, const Reporter *listener)
{
    const Text all = buffer_text(&transcript->messages);
    for (const char *at = all.bytes; at < all.bytes + all.length; at += strlen(at) + 1)
        (*at == WARNING ? report_warning : report_progress)(listener, "%s", at + 1);
    transcript->messages.length = 0;
}

void transcript_free(Transcript *transcript) { buffer_free(&transcript->messages); }
