#include "design/date.h"

#include "io/number.h"

enum { MOST_DATE_BYTES = 63, YEAR_DIGITS = 4, SECONDS_PER_DAY = 24 * 60 * 60 };

#define DIGITS "0123456789"

/* Returns what follows the time and its zone, or NULL. */
static const char *parse_time(const char *text, struct tm *parts, double *fraction)
{
    const char *rest = strptime(text, "%H:%M", parts);
    if (rest && *rest == ':')
        rest = strptime(rest, ":%S", parts);
    else if (rest && *rest == '.')
        return NULL;
    if (rest && *rest == '.') {
        const size_t length = 1 + strspn(rest + 1, DIGITS);
        *fraction = length > 1 ? number_parse(rest, length, '.') : 0;
        rest += length;
    }
    return rest && *rest ? strptime(rest, "%z", parts) : rest;
}

bool date_parse(Text text, Date *date)
{
    char string[MOST_DATE_BYTES + 1] = "";
    if (text.length > MOST_DATE_BYTES)
        return false;
    memcpy(string, text.bytes, text.length);
    /* strptime would take the 01 of 01-02-03 for a year. */
    if (strspn(string, DIGITS) != YEAR_DIGITS)
        return false;
    struct tm parts = {0};
    double fraction = 0;
    const char *rest = strptime(string, "%Y-%m-%d", &parts);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = parse_time(rest + 1, &parts, &fraction);
    if (!rest || *rest)
        return false;

    /* timegm sets the weekday, and turns 31 February into a day of March. */
    struct tm midnight = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
    const time_t day_start = timegm(&midnight);
    const long seconds = (parts.tm_hour * 60L + parts.tm_min) * 60 + parts.tm_sec - parts.tm_gmtoff;
    parts.tm_wday = midnight.tm_wday;
    *date = (Date){parts, ((double)(day_start + seconds) + fraction) / SECONDS_PER_DAY};
    return midnight.tm_mday == parts.tm_mday;
}
