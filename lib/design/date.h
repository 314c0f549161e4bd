/* Dates and times in ISO 8601. */
#pragma once

#include <time.h>

#include "base/buffer.h"

typedef struct {
    struct tm written; /* the parts as the text has them, whatever its zone */
    double days;       /* since 1970 in UTC, with their fraction */
} Date;

/* 2024-03-09, then perhaps T or a space, 14:05 or 14:05:59.5, and Z or +01:00. Without a zone it is UTC. */
bool date_parse(Text text, Date *date);
