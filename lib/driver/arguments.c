#include "driver/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/labels.h"
#include "base/limits.h"
#include "io/record.h"

static bool expected(const OptionSpec *spec, const char *text, const char *what, Error *error)
{
    return fail_usage(error, "--%s: \"%.60s\" is not %s", spec->name, text, what);
}

static double real_of(const char *text)
{
    const double value = number_parse(text, strlen(text), '.');
    return isfinite(value) ? value : NAN;
}

/* Takes 1e6 too. NOT_FOUND unless it is a whole number from 0 to 2^53. */
static size_t count_of(Text text)
{
    const double value = number_parse(text.bytes, text.length, '.');
    return value >= 0 && value <= 0x1p53 && value == floor(value) ? (size_t)value : NOT_FOUND;
}

static void replace_string(char **field, Text text)
{
    free(*field);
    *field = memcpy(allocate(text.length + 1, 1), text.bytes, text.length);
}

bool parse_flag(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    (void)spec, (void)text, (void)error;
    *(bool *)field = true;
    return true;
}

bool parse_text(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    replace_string(field, text_of(text));
    return *text || fail_usage(error, "--%s needs a %s, not an empty argument", spec->name, spec->argument);
}

bool parse_label(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    replace_string(field, label_normalise(text_of(text), &scratch));
    return **(char **)field || expected(spec, text, "a label", error);
}

bool parse_character(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const bool tab = strcmp(text, "\\t") == 0 || strcmp(text, "tab") == 0, space = strcmp(text, "space") == 0;
    const char c = *(char *)field = (char)(tab ? '\t' : space ? ' ' : text[0]);
    return tab || space || (strlen(text) == 1 && !(c & 0x80) && !isalnum(c) && !strchr("\"\r\n.+-", c)) ||
           expected(spec, text, "a delimiter: one character that no number holds, \\t or space", error);
}

bool parse_missing(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    return record_parse_list(text_of(text), field) || expected(spec, text, "one CSV record", error);
}

bool parse_list(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const size_t before = ((Names *)field)->count;
    return (record_parse_list(text_of(text), field) && ((Names *)field)->count > before) ||
           expected(spec, text, "a list: one CSV record, with quotes around a name that holds a comma",
                    error);
}

bool parse_column(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    Names *names = field;
    SCOPED(buffer_free) Buffer scratch = {0};
    names_clear(names);
    if (text[0] != '"')
        names_append(names, label_normalise(text_of(text), &scratch));
    return (text[0] != '"' || record_parse_list(text_of(text), names)) && names->count == 1 &&
                   *names_at(names, 0)
               ? true
               : expected(spec, text, "one column", error);
}

bool parse_count(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    return (*(size_t *)field = count_of(text_of(text))) != NOT_FOUND ||
           expected(spec, text, "a whole number", error);
}

bool parse_positive_count(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const size_t count = *(size_t *)field = count_of(text_of(text));
    return (count && count != NOT_FOUND) || expected(spec, text, "a whole number from 1 up", error);
}

bool parse_rows(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    *(size_t *)field = ENDLESS;
    return strcmp(text, "inf") == 0 || parse_count(spec, text, field, error);
}

bool parse_bytes(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    static const char units[] = "KMGT";
    const size_t length = strspn(text, "0123456789.");
    const char *suffix = text + length,
               *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
    const double bytes = ldexp(number_parse(text, length, '.'), unit ? 10 * (int)(unit - units + 1) : 0);
    suffix += unit != NULL;
    if (!(bytes < 0x1p62) || (*suffix && !word_listed("B b iB", suffix)))
        return expected(spec, text, "a size such as 500M or 2G", error);
    *(size_t *)field = (size_t)bytes;
    return true;
}

bool parse_seed(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    char *end;
    errno = 0;
    *(uint64_t *)field = strtoull(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end && !errno) ||
           expected(spec, text, "a whole number below 2^64", error);
}

static size_t choice_of(const char *choices, Text word)
{
    for (size_t index = 0; *choices; index++) {
        const Text choice = {choices, strcspn(choices, "|")};
        if (text_equal(choice, word))
            return index;
        choices += choice.length + (choices[choice.length] == '|');
    }
    return NOT_FOUND;
}

bool parse_wide_choice(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    return (*(size_t *)field = choice_of(spec->argument, text_of(text))) != NOT_FOUND ||
           fail_usage(error, "--%s: \"%.60s\" is not one of %s", spec->name, text, spec->argument);
}

bool parse_choice(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    size_t index;
    const bool ok = parse_wide_choice(spec, text, &index, error);
    *(unsigned *)field = ok ? (unsigned)index : 0;
    return ok;
}

bool parse_positive(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    return (*(double *)field = real_of(text)) > 0 || expected(spec, text, "a number above 0", error);
}

bool parse_nonnegative(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    return (*(double *)field = real_of(text)) >= 0 || expected(spec, text, "a number from 0 up", error);
}

bool parse_level(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const double level = *(double *)field = real_of(text);
    return (level > 0 && level < 1) ||
           expected(spec, text, "a probability between 0 and 1, such as 0.95", error);
}

bool parse_penalty(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    *(double *)field = CHOOSE_FOR_ME;
    return strcmp(text, "cv") == 0 || (*(double *)field = real_of(text)) >= 0 ||
           expected(spec, text, "cv or a number from 0 up", error);
}

bool parse_shrinkage(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const bool automatic = strcmp(text, "auto") == 0;
    const double share = *(double *)field = automatic ? CHOOSE_FOR_ME : real_of(text);
    return automatic || (share >= 0 && share <= 1) ||
           expected(spec, text, "auto or a number from 0 to 1", error);
}

bool parse_numbers(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    Numbers *numbers = field;
    SCOPED(names_free) Names items = {0};
    bool ok = record_parse_list(text_of(text), &items) && items.count;
    numbers->count = items.count;
    numbers->values = reallocate(numbers->values, items.count, sizeof(double));
    for (size_t i = 0; ok && i < items.count; i++)
        ok = !isnan(numbers->values[i] = real_of(names_at(&items, i)));
    return ok || expected(spec, text, "a list of numbers", error);
}

bool parse_range(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const Numbers *ends = field;
    return (parse_numbers(spec, text, field, error) && ends->count == 2 &&
            ends->values[0] < ends->values[1]) ||
           expected(spec, text, "two numbers LO,HI with LO below HI", error);
}

bool parse_assignments(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    Assignments *assignments = field;
    SCOPED(names_free) Names items = {0};
    bool ok = record_parse_list(text_of(text), &items) && items.count;
    assignments->values =
        reallocate(assignments->values, assignments->names.count + items.count, sizeof(double));
    for (size_t i = 0; ok && i < items.count; i++) {
        const char *item = names_at(&items, i), *sign = strrchr(item, '=');
        const size_t next = assignments->names.count;
        ok = sign &&
             names_add_text(&assignments->names, text_trim((Text){item, (size_t)(sign - item)})) == next &&
             !isnan(assignments->values[next] = real_of(sign + 1 + strspn(sign + 1, " ")));
    }
    return ok || expected(spec, text, "a list of NAME=NUMBER with each name once", error);
}

bool parse_priors(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    Settings *settings = field;
    names_clear(&settings->priors.names);
    settings->uniform_priors = strcmp(text, "uniform") == 0;
    if (settings->uniform_priors)
        return true;
    if (!parse_assignments(spec, text, &settings->priors, error))
        return false;
    double sum = 0;
    for (size_t k = 0; k < settings->priors.names.count; k++)
        sum += settings->priors.values[k] < 0 ? NAN : settings->priors.values[k];
    return (sum > 0 && isfinite(sum)) ||
           expected(spec, text, "a list of shares: none is negative, and not all are 0", error);
}

bool parse_count_range(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const size_t dash = strcspn(text, "-"), first = count_of((Text){text, dash});
    const size_t last = text[dash] ? count_of(text_of(text + dash + 1)) : first;
    *(CountRange *)field = (CountRange){first, last};
    return (first && first <= last && last <= MOST_LABELS) ||
           expected(spec, text, "a count or a range such as 1-8, from 1 to the limit of 100,000", error);
}

bool parse_basis(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    const size_t colon = strcspn(text, ":"),
                 size = text[colon] ? count_of(text_of(text + colon + 1)) : NOT_FOUND;
    const size_t kind = choice_of("polynomial|gaussian|sigmoid|tanh|fourier", (Text){text, colon});
    if (kind == NOT_FOUND || size > MOST_VARIABLES || (!size && kind))
        return expected(
            spec, text,
            "polynomial, gaussian, sigmoid, tanh or fourier, a colon, and a size up to the limit of 10,000",
            error);
    *(Basis *)field = (Basis){(BasisKind)(kind + 1), size};
    return true;
}

bool parse_column_or_count(const OptionSpec *spec, const char *text, void *field, Error *error)
{
    ColumnOrCount *choice = field;
    free(choice->column);
    *choice = (ColumnOrCount){0};
    return isnan(real_of(text)) ? parse_label(spec, text, &choice->column, error)
                                : parse_positive_count(spec, text, &choice->count, error);
}
