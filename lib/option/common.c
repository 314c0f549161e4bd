#include "option/common.h"

#include "base/resources.h"
#include "io/record.h"

enum { MOST_THREADS = 256, MOST_DIGITS = 17 };
#define MISSING_SPELLINGS "NA,N/A,#N/A,\\N,NaN,null,?"

/* clang-format off */
static const Option run_rows[] = {
    {"output", 'o', "FILE", &option_path, "replace FILE, and only on success",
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

static bool lacks_header(const Options *options)
{
    const ReadOptions *dialect = &reading_options(options)->dialect;
    return dialect->no_header || (dialect->names.count && !dialect->header);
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
    {"skip-below", 0, "N", &option_count, "pass over N rows under the header, such as units",
     OPTION_AT(reading, dialect.skip_below), .excludes = OPTION_CASE(lacks_header, "data without a header")},
    {"skip-footer", 0, "N", &option_count, "pass over the last N rows",
     OPTION_AT(reading, dialect.skip_footer)},
    {"no-comments", 0, NULL, &option_flag, "a line that starts with # is no comment",
     OPTION_AT(reading, dialect.no_comments)},
    {"bad-rows", 0, "error|skip", &option_choice, "what to do with a ragged row or an unreadable cell",
     OPTION_AT(reading, dialect.bad_rows)},
    {"decimal-comma", 0, NULL, &option_flag, "read 12,5 as 12.5",
     OPTION_AT(reading, dialect.decimal_comma)},
    {"na", 0, "LIST", &option_spellings, "spellings of missing (" MISSING_SPELLINGS ")",
     OPTION_AT(reading, dialect.missing)},
    {"literal", 0, "LIST", &option_list, "in these columns only an empty cell is missing",
     OPTION_AT(reading, dialect.literal)},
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
    {"output-na", 0, "TEXT", &option_text, "what stands for an empty new cell",
     OPTION_AT(writing, missing)},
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
        record_parse_list(text_of(MISSING_SPELLINGS), &reading->dialect.missing);
    reading->dialect.missing_is_error = reading->missing == MISSING_ERROR;

    Style *style = writing_options_edit(options);
    style->decimal_comma = reading->dialect.decimal_comma && style->delimiter != ',';
    style->digits = smaller(style->digits, MOST_DIGITS);
}
