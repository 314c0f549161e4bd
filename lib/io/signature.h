/* Files that are not CSV, known by their first bytes. */
#pragma once

#include "base/buffer.h"

/* "cause; remedy" for a file that starts with this line, or NULL if it may be CSV. */
const char *signature_refusal(Text first_line);
/* The same for JSON, which is text, and so may stand among the lines that --skip passes over. */
const char *signature_of_json(Text first_record);
