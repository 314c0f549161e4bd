/* The warnings and progress of work in a thread, kept until its turn. */
#pragma once

#include "base/buffer.h"

/* An all-zero Transcript is empty. */
typedef struct {
    Buffer messages; /* each is a byte for its kind, its text and a NUL */
} Transcript;

/* A reporter that keeps the kinds of message that `listener` takes. */
Reporter transcript_reporter(Transcript *transcript, const Reporter *listener);
/* Passes the messages on in their order, and forgets them. */
void transcript_replay(Transcript *transcript, const Reporter *listener);
void transcript_free(Transcript *transcript);
