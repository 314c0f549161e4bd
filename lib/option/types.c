#include "option/types.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "base/labels.h"
#include "base/limits.h"
#include "io/record.h"
#include "io/writer.h"

bool argument_refuse(const Option *option, const char *text, const char *what, Error *error)
{
    return fail_usage(error, "--%s: \"%.60s\" is not %s", option->name, text, what);
}

/* Flags, characters and text. */

static bool parse_flag(const Option *option, const char *text, void *value, Error *error)
{
    (void)option;
    (void)text;
    (void)error;
    *(bool *)value = true;
    return true;
}

const OptionType option_flag = {sizeof(bool), parse_flag};

static bool can_delimit(char c) { return !(c & 0x80) && !isalnum(c) && !strchr("\"\r\n.+-", c); }

static bool parse_character(const Option *option, const char *text, void *value, Error *error)
{
    char *character = value;
    if (strcmp(text, "\\t") == 0 || strcmp(text, "tab") == 0)
        *character = '\t';
    else if (strcmp(text, "space") == 0)
        *character = ' ';
    else if (strlen(text) == 1 && can_delimit(text[0]))
        *character = text[0];
    else
        return argument_refuse(option, text, "a delimiter: one character that no number holds, \\t or space",
                               error);
    return true;
}

static void spell_character(const void *value, Buffer *out) { buffer_add_byte(out, *(const char *)value); }

const OptionType option_character = {sizeof(char), parse_character, .spell = spell_character};

static void replace_string(char **string, Text text)
{
    free(*string);
    *string = memcpy(allocate(text.length + 1, 1), text.bytes, text.length);
}

static bool parse_text(const Option *option, const char *text, void *value, Error *error)
{
    if (!*text)
        return fail_usage(error, "--%s needs a %s, not an empty argument", option->name, option->argument);
    replace_string(value, text_of(text));
    return true;
}

static bool parse_label(const Option *option, const char *text, void *value, Error *error)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    const Text label = label_normalise(text_of(text), &scratch);
    if (!label.length)
        return argument_refuse(option, text, "a label", error);
    replace_string(value, label);
    return true;
}

const OptionType option_path = {sizeof(char *), parse_text, .release = free_pointee};
const OptionType option_text = {sizeof(char *), parse_text, .release = free_pointee};
const OptionType option_label = {sizeof(char *), parse_label, .release = free_pointee};

/* Lists of names. */

static bool parse_spellings(const Option *option, const char *text, void *value, Error *error)
{
    if (!record_parse_list(text_of(text), value))
        return argument_refuse(option, text, "one CSV record", error);
    return true;
}

static bool parse_list(const Option *option, const char *text, void *value, Error *error)
{
    Names *names = value;
    const size_t before = names->count;
    if (!record_parse_list(text_of(text), names) || names->count == before)
        return argument_refuse(option, text,
                               "a list: one CSV record, with quotes around a name that holds a comma", error);
    return true;
}

static bool parse_column(const Option *option, const char *text, void *value, Error *error)
{
    Names *names = value;
    SCOPED(buffer_free) Buffer scratch = {0};
    bool parsed = true;
    names_clear(names);
    if (text[0] == '"')
        parsed = record_parse_list(text_of(text), names);
    else
        names_append(names, label_normalise(text_of(text), &scratch));
    if (!parsed || names->count != 1 || !*names_at(names, 0))
        return argument_refuse(option, text, "one column", error);
    return true;
}

static void release_names(void *value) { names_free(value); }
static void list_names(const void *value, Names *columns) { names_add_all(columns, value); }

const OptionType option_spellings = {sizeof(Names), parse_spellings, .accumulates = true,
                                     .release = release_names};
const OptionType option_list = {sizeof(Names), parse_list, .accumulates = true, .release = release_names,
                                .list_columns = list_names};
const OptionType option_column = {sizeof(Names), parse_column, .release = release_names,
                                  .list_columns = list_names};

/* Whole numbers. */

size_t argument_count(Text text)
{
    const double value = number_parse(text.bytes, text.length, '.');
    return value >= 0 && value <= 0x1p53 && value == floor(value) ? (size_t)value : NOT_FOUND;
}

static bool parse_count(const Option *option, const char *text, void *value, Error *error)
{
    const size_t count = argument_count(text_of(text));
    if (count == NOT_FOUND)
        return argument_refuse(option, text, "a whole number", error);
    *(size_t *)value = count;
    return true;
}

static bool parse_positive_count(const Option *option, const char *text, void *value, Error *error)
{
    const size_t count = argument_count(text_of(text));
    if (!count || count == NOT_FOUND)
        return argument_refuse(option, text, "a whole number from 1 up", error);
    *(size_t *)value = count;
    return true;
}

static bool parse_optional_count(const Option *option, const char *text, void *value, Error *error)
{
    OptionalCount *count = value;
    count->given = true;
    return parse_positive_count(option, text, &count->value, error);
}

static bool parse_count_or_endless(const Option *option, const char *text, void *value, Error *error)
{
    if (strcmp(text, "inf") != 0)
        return parse_count(option, text, value, error);
    *(size_t *)value = ENDLESS;
    return true;
}

static bool parse_bytes(const Option *option, const char *text, void *value, Error *error)
{
    static const char units[] = "KMGT";
    const size_t length = strspn(text, "0123456789.");
    const char *suffix = text + length;
    const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
    const double bytes = ldexp(number_parse(text, length, '.'), unit ? 10 * (int)(unit - units + 1) : 0);
    suffix += unit != NULL;
    if (!(bytes < 0x1p62) || (*suffix && !word_listed("B b iB", suffix)))
        return argument_refuse(option, text, "a size such as 500M or 2G", error);
    *(size_t *)value = (size_t)bytes;
    return true;
}

static void spell_count(const void *value, Buffer *out) { buffer_printf(out, "%zu", *(const size_t *)value); }

static void spell_optional_count(const void *value, Buffer *out)
{
    spell_count(&((const OptionalCount *)value)->value, out);
}

const OptionType option_count = {sizeof(size_t), parse_count, .spell = spell_count};
const OptionType option_positive_count = {sizeof(size_t), parse_positive_count, .spell = spell_count};
const OptionType option_optional_count = {sizeof(OptionalCount), parse_optional_count,
                                          .spell = spell_optional_count};
const OptionType option_count_or_endless = {sizeof(size_t), parse_count_or_endless};
const OptionType option_bytes = {sizeof(size_t), parse_bytes, .spell = spell_count};

static bool parse_seed(const Option *option, const char *text, void *value, Error *error)
{
    char *end;
    errno = 0;
    *(uint64_t *)value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return argument_refuse(option, text, "a whole number below 2^64", error);
    return true;
}

const OptionType option_seed = {sizeof(uint64_t), parse_seed};

static bool parse_count_range(const Option *option, const char *text, void *value, Error *error)
{
    const size_t dash = strcspn(text, "-");
    const size_t first = argument_count((Text){text, dash});
    const size_t last = text[dash] ? argument_count(text_of(text + dash + 1)) : first;
    if (!first || first > last || last > MOST_LABELS)
        return argument_refuse(option, text, "a count or a range such as 1-8, from 1 to the limit of 100,000",
                               error);
    *(CountRange *)value = (CountRange){first, last};
    return true;
}

const OptionType option_count_range = {sizeof(CountRange), parse_count_range};

/* Choices. */

size_t argument_choice(const char *choices, Text word)
{
    for (size_t index = 0; *choices; index++) {
        const Text choice = {choices, strcspn(choices, "|")};
        if (text_equal(choice, word))
            return index;
        choices += choice.length + (choices[choice.length] == '|');
    }
    return NOT_FOUND;
}

static bool parse_choice(const Option *option, const char *text, void *value, Error *error)
{
    const size_t index = argument_choice(option->argument, text_of(text));
    if (index == NOT_FOUND)
        return fail_usage(error, "--%s: \"%.60s\" is not one of %s", option->name, text, option->argument);
    *(unsigned *)value = (unsigned)index;
    return true;
}

static bool is_first_choice(const void *value) { return *(const unsigned *)value == 0; }

const OptionType option_choice = {sizeof(unsigned), parse_choice, .is_implied = is_first_choice};

/* Real numbers. */

/* NaN unless it is a finite number. */
static double real_of(const char *text)
{
    const double value = number_parse(text, strlen(text), '.');
    return isfinite(value) ? value : NAN;
}

static void spell_reals(const double *values, size_t count, Buffer *out)
{
    write_numbers(out, &MODEL_STYLE, values, count);
    out->length--; /* the last comma */
}

static bool parse_positive(const Option *option, const char *text, void *value, Error *error)
{
    const double real = real_of(text);
    if (!(real > 0))
        return argument_refuse(option, text, "a number above 0", error);
    *(OptionalReal *)value = (OptionalReal){real, true};
    return true;
}

static bool parse_nonnegative(const Option *option, const char *text, void *value, Error *error)
{
    const double real = real_of(text);
    if (!(real >= 0))
        return argument_refuse(option, text, "a number from 0 up", error);
    *(OptionalReal *)value = (OptionalReal){real, true};
    return true;
}

static bool parse_level(const Option *option, const char *text, void *value, Error *error)
{
    const double real = real_of(text);
    if (!(real > 0 && real < 1))
        return argument_refuse(option, text, "a probability between 0 and 1, such as 0.95", error);
    *(OptionalReal *)value = (OptionalReal){real, true};
    return true;
}

static bool parse_share(const Option *option, const char *text, void *value, Error *error)
{
    const double real = real_of(text);
    if (!(real >= 0 && real <= 1))
        return argument_refuse(option, text, "a probability from 0 to 1", error);
    *(OptionalReal *)value = (OptionalReal){real, true};
    return true;
}

static void spell_real(const void *value, Buffer *out)
{
    spell_reals(&((const OptionalReal *)value)->value, 1, out);
}

const OptionType option_positive = {sizeof(OptionalReal), parse_positive, .spell = spell_real};
const OptionType option_nonnegative = {sizeof(OptionalReal), parse_nonnegative, .spell = spell_real};
const OptionType option_share = {sizeof(OptionalReal), parse_share, .spell = spell_real};
const OptionType option_level = {sizeof(OptionalReal), parse_level, .spell = spell_real};

/* False unless the text is the word, or a number from 0 to `most`. */
static bool read_tunable(const char *text, const char *word, double most, Tunable *tunable)
{
    const double real = real_of(text);
    if (strcmp(text, word) == 0)
        *tunable = (Tunable){TUNING_AUTOMATIC, 0};
    else if (real >= 0 && real <= most)
        *tunable = (Tunable){TUNING_FIXED, real};
    else
        return false;
    return true;
}

static void spell_tunable(const Tunable *tunable, const char *word, Buffer *out)
{
    if (tunable->tuning == TUNING_AUTOMATIC)
        buffer_add(out, text_of(word));
    else
        spell_reals(&tunable->value, 1, out);
}

static bool parse_nonnegative_or_cv(const Option *option, const char *text, void *value, Error *error)
{
    const bool cautious = strcmp(text, "cv1se") == 0;
    if (!read_tunable(text, cautious ? "cv1se" : "cv", INFINITY, value))
        return argument_refuse(option, text, "cv, cv1se or a number from 0 up", error);
    ((Tunable *)value)->cautious = cautious;
    return true;
}

static bool parse_share_or_auto(const Option *option, const char *text, void *value, Error *error)
{
    if (!read_tunable(text, "auto", 1, value))
        return argument_refuse(option, text, "auto or a number from 0 to 1", error);
    return true;
}

static void spell_or_cv(const void *value, Buffer *out)
{
    spell_tunable(value, ((const Tunable *)value)->cautious ? "cv1se" : "cv", out);
}

static void spell_or_auto(const void *value, Buffer *out) { spell_tunable(value, "auto", out); }

const OptionType option_nonnegative_or_cv = {sizeof(Tunable), parse_nonnegative_or_cv, .spell = spell_or_cv};
const OptionType option_share_or_auto = {sizeof(Tunable), parse_share_or_auto, .spell = spell_or_auto};

/* Lists of numbers. */

bool argument_numbers(const char *text, Numbers *numbers)
{
    SCOPED(names_free) Names items = {0};
    if (!record_parse_list(text_of(text), &items) || !items.count)
        return false;
    numbers->count = items.count;
    numbers->values = reallocate(numbers->values, items.count, sizeof(double));
    for (size_t i = 0; i < items.count; i++) {
        numbers->values[i] = real_of(names_at(&items, i));
        if (isnan(numbers->values[i]))
            return false;
    }
    return true;
}

static bool parse_numbers(const Option *option, const char *text, void *value, Error *error)
{
    if (!argument_numbers(text, value))
        return argument_refuse(option, text, "a list of numbers", error);
    return true;
}

static bool parse_range(const Option *option, const char *text, void *value, Error *error)
{
    Numbers *ends = value;
    if (!argument_numbers(text, ends) || ends->count != 2 || ends->values[0] >= ends->values[1])
        return argument_refuse(option, text, "two numbers LO,HI with LO below HI", error);
    return true;
}

static bool parse_levels(const Option *option, const char *text, void *value, Error *error)
{
    const Numbers *levels = value;
    bool fine = argument_numbers(text, value);
    for (size_t i = 0; fine && i < levels->count; i++) {
        fine = levels->values[i] > 0 && levels->values[i] < 1;
        for (size_t earlier = 0; earlier < i; earlier++)
            fine &= levels->values[earlier] != levels->values[i];
    }
    if (!fine)
        return argument_refuse(option, text, "a list of distinct probabilities, each above 0 and below 1",
                               error);
    return true;
}

static void spell_numbers(const void *value, Buffer *out)
{
    const Numbers *numbers = value;
    spell_reals(numbers->values, numbers->count, out);
}

static void release_numbers(void *value) { free(((Numbers *)value)->values); }

const OptionType option_numbers = {sizeof(Numbers), parse_numbers, .spell = spell_numbers,
                                   .release = release_numbers};
const OptionType option_levels = {sizeof(Numbers), parse_levels, .release = release_numbers};
const OptionType option_range = {sizeof(Numbers), parse_range, .spell = spell_numbers,
                                 .release = release_numbers};

/* False unless the item is NAME=NUMBER with a new name. */
static bool add_assignment(Assignments *assignments, const char *item)
{
    const char *sign = strrchr(item, '=');
    if (!sign)
        return false;
    const Text name = text_trim((Text){item, (size_t)(sign - item)});
    const double number = real_of(sign + 1 + strspn(sign + 1, " "));
    if (isnan(number) || names_find_text(&assignments->names, name) != NOT_FOUND)
        return false;
    const size_t index = names_append(&assignments->names, name);
    assignments->values = reallocate(assignments->values, index + 1, sizeof(double));
    assignments->values[index] = number;
    return true;
}

static bool parse_assignments(const Option *option, const char *text, void *value, Error *error)
{
    SCOPED(names_free) Names items = {0};
    bool parsed = record_parse_list(text_of(text), &items) && items.count;
    for (size_t i = 0; parsed && i < items.count; i++)
        parsed = add_assignment(value, names_at(&items, i));
    if (!parsed)
        return argument_refuse(option, text, "a list of NAME=NUMBER with each name once", error);
    return true;
}

static void release_assignments(void *value)
{
    Assignments *assignments = value;
    names_free(&assignments->names);
    free(assignments->values);
}

const OptionType option_assignments = {sizeof(Assignments), parse_assignments, .accumulates = true,
                                       .release = release_assignments};

/* A column or a count. */

static bool parse_column_or_count(const Option *option, const char *text, void *value, Error *error)
{
    ColumnOrCount *choice = value;
    free(choice->column);
    *choice = (ColumnOrCount){0};
    if (isnan(real_of(text)))
        return parse_label(option, text, &choice->column, error);
    return parse_positive_count(option, text, &choice->count, error);
}

static void release_column_or_count(void *value) { free(((ColumnOrCount *)value)->column); }

static void list_column_if_any(const void *value, Names *columns)
{
    const ColumnOrCount *choice = value;
    if (choice->column)
        names_add(columns, choice->column);
}

const OptionType option_column_or_count = {sizeof(ColumnOrCount), parse_column_or_count,
                                           .release = release_column_or_count,
                                           .list_columns = list_column_if_any};
