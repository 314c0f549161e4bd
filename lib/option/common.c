#include "option/common.h"

#include "base/resources.h"
#include "io/record.h"

enum { MOST_THREADS = 256, MOST_DIGITS = 17 };

/* clang-format off */
static const Option run_rows[] = {
    {"output", 'o', "FILE", &option_path, "replace FILE, atomically and only on success",
     OPTION_AT(run, output)},
    {"threads", 'j', "N", &option_positive_count, "use N threads (the CPUs available)",
     OPTION_AT(run, threads)},
    {"seed", 0, "N", &option_seed, "seed the random numbers",
     OPTION_AT(run, seed)},
    {"quiet", 'q', NULL, &option_flag, "write no warnings",
     OPTION_AT(run, quiet)},
    {"progress", 0, NULL, &option_flag, "show progress, even off a terminal",
     OPTION_AT(run, progress)},
    {"help", 'h', NULL, &option_flag, "show this help",
     OPTION_AT(run, help)},
    {"version", 'V', NULL, &option_flag, "show the version",
     OPTION_AT(run, version)},
};
/* clang-format on */

const OptionGroup run_option_group = {OPTION_TABLE(run, run_rows, .threads = 1), SECTION_COMMON};

static bool parse_missing(const Option *option, const char *text, void *value, Error *error)
{
    return option_choice.parse(option, text, value, error);
}

/* Only marginalising changes what a model is. */
static bool takes_whole_rows(const void *value)
{
    return *(const MissingPolicy *)value != MISSING_MARGINALIZE;
}

static const OptionType missing_type = {sizeof(MissingPolicy), parse_missing, .is_implied = takes_whole_rows};

bool options_marginalize(const Options *options)
{
    return !takes_whole_rows(&reading_options(options)->missing);
}

/* clang-format off */
static const Option reading_rows[] = {
    {"delimiter", 'd', "C", &option_character, "the input's delimiter, if not as its first line shows",
     OPTION_AT(reading, dialect.delimiter)},
    {"header", 0, NULL, &option_flag, "the first row is a header",
     OPTION_AT(reading, dialect.header), .excludes = OPTION(reading, dialect.no_header)},
    {"no-header", 0, NULL, &option_flag, "the data has no header",
     OPTION_AT(reading, dialect.no_header)},
    {"names", 0, "LIST", &option_list, "name the columns; with --header, rename them",
     OPTION_AT(reading, dialect.names)},
    {"skip", 0, "N", &option_count, "pass over N lines above the header",
     OPTION_AT(reading, dialect.skip)},
    {"decimal-comma", 0, NULL, &option_flag, "read 12,5 as 12.5",
     OPTION_AT(reading, dialect.decimal_comma)},
    {"na", 0, "LIST", &option_spellings, "spellings of missing (NA,N/A,NaN,null,?)",
     OPTION_AT(reading, dialect.missing)},
    {"missing", 0, "drop|error|marginalize", &missing_type, "what to do with a row that lacks a cell",
     OPTION_AT(reading, missing), .record = OPTION_RECORDED},
};
/* clang-format on */

const OptionGroup reading_option_group = {OPTION_TABLE(reading, reading_rows), SECTION_READING};

/* clang-format off */
static const Option writing_rows[] = {
    {"digits", 0, "N", &option_positive_count, "round data to N significant digits",
     OPTION_AT(writing, digits)},
    {"output-delimiter", 'D', "C", &option_character, "the delimiter of data written (a comma)",
     OPTION_AT(writing, delimiter)},
    {"spreadsheet", 0, NULL, &option_flag, "put ' before text that looks like a formula",
     OPTION_AT(writing, spreadsheet)},
};
/* clang-format on */

const OptionGroup writing_option_group = {OPTION_TABLE(writing, writing_rows, .delimiter = ','),
                                          SECTION_WRITING};

void common_options_settle(Options *options)
{
    RunOptions *run = run_options_edit(options);
    if (!options_given(options, OPTION(run, threads)))
        run->threads = resources_default_threads();
    run->threads = smaller(run->threads, MOST_THREADS);

    ReadingOptions *reading = reading_options_edit(options);
    if (!options_given(options, OPTION(reading, dialect.missing)) && !reading->dialect.missing.count)
        record_parse_list(text_of("NA,N/A,NaN,null,?"), &reading->dialect.missing);
    reading->dialect.missing_is_error = reading->missing == MISSING_ERROR;

    Style *style = writing_options_edit(options);
    style->decimal_comma = reading->dialect.decimal_comma && style->delimiter != ',';
    style->digits = smaller(style->digits, MOST_DIGITS);
}
