#include "design/date.h"

#include "io/number.h"

enum { MOST_DATE_BYTES = 63, YEAR_DIGITS = 4, SECONDS_PER_DAY = 24 * 60 * 60 };

#define DIGITS "0123456789"

static long two_digits(const char *text) { return 10L * (text[0] - '0') + (text[1] - '0'); }

/* Reads Z, +HH, +HHMM or +HH:MM, which not every strptime does. Returns what follows it, or NULL. */
static const char *parse_zone(const char *text, long *offset)
{
    text += strspn(text, " \t");
    if (*text == 'Z')
        return text + 1;
    if ((*text != '+' && *text != '-') || strspn(text + 1, DIGITS) < 2)
        return NULL;
    const char *rest = text + 3 + (text[3] == ':');
    const bool has_minutes = strspn(rest, DIGITS) >= 2;
    const long minutes = has_minutes ? two_digits(rest) : 0;
    if (minutes >= 60)
        return NULL;
    *offset = (*text == '-' ? -60 : 60) * (60 * two_digits(text + 1) + minutes);
    return has_minutes ? rest + 2 : text + 3;
}

/* Returns what follows the time and its zone, or NULL. */
static const char *parse_time(const char *text, struct tm *parts, double *fraction, long *offset)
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
    return rest && *rest ? parse_zone(rest, offset) : rest;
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
    long offset = 0;
    const char *rest = strptime(string, "%Y-%m-%d", &parts);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = parse_time(rest + 1, &parts, &fraction, &offset);
    if (!rest || *rest)
        return false;

    /* timegm sets the weekday, and turns 31 February into a day of March. */
    struct tm midnight = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
    const time_t day_start = timegm(&midnight);
    const long seconds = (parts.tm_hour * 60L + parts.tm_min) * 60 + parts.tm_sec - offset;
    parts.tm_wday = midnight.tm_wday;
    *date = (Date){parts, ((double)(day_start + seconds) + fraction) / SECONDS_PER_DAY};
    return midnight.tm_mday == parts.tm_mday;
}
