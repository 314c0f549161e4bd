#include "driver/options.h"

#include <math.h>
#include <sched.h>

#include "driver/arguments.h"
#include "io/record.h"

enum { MOST_THREADS = 256 };

#define AT(member) offsetof(Options, member)
#define SET(member) offsetof(Options, settings.member)

/* clang-format off */
static const OptionSpec table[] = {
    {"predict", 0, "MODEL", parse_text, AT(predict), 0, "append a model's predictions to the data"},
    {"boundaries", 0, "MODEL", parse_text, AT(boundaries), 0, "write the hyperplane between each two classes"},
    {"project", 0, "MODEL", parse_text, AT(project), 0, "append Fisher's coordinates"},

    {"columns", 'x', "LIST", parse_list, AT(columns), 0, "the variables, by name, position or range"},
    {"exclude", 'X', "LIST", parse_list, AT(exclude), 0, "leave these columns out"},
    {"target", 'y', "LIST", parse_list, AT(target), 0, "the label or target columns"},
    {"weights", 'w', "COL", parse_column, AT(weights), 0, "weight k counts as k copies of the row"},
    {"group", 'g', "LIST", parse_list, AT(group), 0, "treat the rows of each distinct key apart"},
    {"every", 0, "N", parse_positive_count, AT(every), 0, "write a whole model after each N rows"},
    {"partial", 0, NULL, parse_flag, SET(partial), 0, "write statistics for prml-merge, unsolved"},
    {"cv", 0, "K|COL", parse_column_or_count, AT(cv), 0, "write out-of-fold predictions, not a model"},

    {"success", 0, "LABEL", parse_label, SET(success), CARRIED, "the outcome that counts as 1"},
    {"trials", 0, "COL|N", parse_column_or_count, SET(trials), CARRIED, "the number of trials in a row"},
    {"method", 0, "lda|qda|least-squares", parse_choice, SET(method), RECORDED, "the kind of classifier"},
    {"covariance", 0, "full|diagonal|spherical|tied", parse_choice, SET(covariance), RECORDED, "the covariance's form (tied: mixtures only)"},
    {"unbiased", 0, NULL, parse_flag, SET(unbiased), RECORDED, "divide by the degrees of freedom, not by N"},
    {"shrink", 0, "G|auto", parse_shrinkage, SET(shrink), RECORDED, "move the covariance towards its diagonal"},
    {"priors", 0, "uniform|LABEL=P,...", parse_priors, AT(settings), RECORDED, "class priors in place of the class shares"},
    {"step", 0, "A", parse_positive, SET(step), RECORDED, "learn row by row with this constant step"},

    {"components", 'k', "K|A-B", parse_count_range, SET(components), 0, "the number of components; a range chooses by BIC"},
    {"restarts", 0, "R", parse_positive_count, SET(restarts), 0, "starts from k-means++ (10)"},
    {"max-iter", 0, "N", parse_positive_count, SET(max_iterations), 0, "the most iterations"},
    {"tolerance", 0, "T", parse_nonnegative, SET(tolerance), RECORDED, "stop below this gain in mean log likelihood"},
    {"init", 0, "MODEL", parse_text, AT(init), 0, "start from this model"},
    {"fix", 0, "LIST", parse_list, SET(fixed), RECORDED, "hold these components of --init"},
    {"memory", 0, "SIZE", parse_bytes, AT(memory), 0, "rows past this size spool to TMPDIR (1G)"},

    {"basis", 0, "KIND:M", parse_basis, SET(basis), CARRIED, "polynomial, gaussian, sigmoid, tanh or fourier terms"},
    {"interactions", 0, NULL, parse_flag, SET(interactions), CARRIED, "add the polynomial's cross terms"},
    {"range", 0, "LO,HI", parse_range, SET(range), CARRIED, "where the basis functions' centres lie"},
    {"width", 0, "S", parse_positive, SET(width), CARRIED, "the basis functions' width"},
    {"period", 0, "P", parse_positive, SET(period), CARRIED, "the period of the Fourier basis"},
    {"factor", 0, "LIST", parse_list, AT(factor), 0, "an indicator for each level but the first"},
    {"no-intercept", 0, NULL, parse_flag, SET(no_intercept), CARRIED, "fit no constant term"},
    {"penalize-intercept", 0, NULL, parse_flag, SET(penalize_intercept), CARRIED, "penalise the constant term too"},
    {"standardize", 0, NULL, parse_flag, SET(standardize), CARRIED, "penalise terms at unit variance"},
    {"ridge", 0, "L|cv", parse_penalty, SET(ridge), RECORDED, "add (L/2) sum w^2 to the error"},
    {"lasso", 0, "L|cv", parse_penalty, SET(lasso), RECORDED, "add (L/2) sum |w| to the error"},
    {"bridge", 0, "L|cv", parse_penalty, SET(bridge), RECORDED, "add (L/2) sum |w|^Q to the error"},
    {"power", 0, "Q", parse_positive, SET(power), RECORDED, "the power of --bridge"},
    {"lms", 0, NULL, parse_flag, SET(lms), RECORDED, "least mean squares: learn row by row"},
    {"epochs", 0, "N", parse_positive_count, SET(epochs), 0, "passes of --lms over the rows (1)"},

    {"prior", 0, "MODEL", parse_text, AT(prior), 0, "the prior: a model, or a typed distribution"},
    {"strength", 0, "NU", parse_positive, SET(strength), 0, "take a fitted --prior as worth NU rows"},
    {"known-covariance", 0, "V,...", parse_numbers, SET(known_covariance), RECORDED, "the data's covariance, row by row"},
    {"known-mean", 0, "M,...", parse_numbers, SET(known_mean), RECORDED, "the data's mean"},
    {"alpha", 0, "A", parse_positive, SET(alpha), RECORDED, "the precision of the weights' prior"},
    {"beta", 0, "B", parse_positive, SET(beta), RECORDED, "the precision of the noise"},
    {"interval", 0, "LEVEL", parse_level, SET(interval), RECORDED, "the probability within the central interval"},
    {"joint", 0, "LINEAR", parse_text, AT(joint), 0, "join p(x) with a linear model p(y|x)"},
    {"given", 0, "NAME=VALUE,...", parse_assignments, SET(given), 0, "condition on these values"},
    {"marginal", 0, "LIST", parse_list, SET(marginal), 0, "keep only these variables"},

    {"scores", 0, NULL, parse_flag, SET(scores), 0, "add a classifier's discriminants and margin"},
    {"impute", 0, NULL, parse_flag, SET(impute), 0, "fill missing cells with conditional means"},
    {"bare", 0, NULL, parse_flag, AT(bare), 0, "write only the new columns"},
    {"prefix", 0, "P", parse_text, AT(prefix), 0, "P stands before the predictions' names"},

    {"rows", 'n', "N|inf", parse_rows, AT(count), 0, "how many rows to draw (1)"},
    {"labels", 0, NULL, parse_flag, SET(labels), 0, "add each draw's mixture component"},
    {"predictive", 0, NULL, parse_flag, SET(predictive), 0, "draw new data from a posterior"},
    {"at", 0, "FILE", parse_text, AT(at), 0, "append simulated targets to these rows"},

    {"terminal", 'T', "svg|png|text|gnuplot", parse_wide_choice, AT(terminal), 0, "the kind of picture"},
    {"no-data", 0, NULL, parse_flag, AT(no_data), 0, "draw the model alone"},

    {"delimiter", 'd', "C", parse_character, AT(reading.delimiter), 0, "the input's delimiter, if not as its first line shows"},
    {"header", 0, NULL, parse_flag, AT(reading.header), 0, "the first row is a header"},
    {"no-header", 0, NULL, parse_flag, AT(reading.no_header), 0, "the data has no header"},
    {"names", 0, "LIST", parse_list, AT(reading.names), 0, "name the columns; with --header, rename them"},
    {"skip", 0, "N", parse_count, AT(reading.skip), 0, "pass over N lines above the header"},
    {"decimal-comma", 0, NULL, parse_flag, AT(reading.decimal_comma), 0, "read 12,5 as 12.5"},
    {"na", 0, "LIST", parse_missing, AT(reading.missing), 0, "spellings of missing (NA,N/A,NaN,null,?)"},
    {"missing", 0, "drop|error", parse_wide_choice, AT(missing), 0, "what to do with a row that lacks a cell"},

    {"digits", 0, "N", parse_positive_count, AT(style.digits), 0, "round data to N significant digits"},
    {"output-delimiter", 'D', "C", parse_character, AT(style.delimiter), 0, "the delimiter of data written (a comma)"},
    {"spreadsheet", 0, NULL, parse_flag, AT(style.spreadsheet), 0, "put ' before text that looks like a formula"},

    {"output", 'o', "FILE", parse_text, AT(output), 0, "replace FILE, atomically and only on success"},
    {"threads", 'j', "N", parse_positive_count, SET(threads), 0, "use N threads (the CPUs available)"},
    {"seed", 0, "N", parse_seed, SET(seed), 0, "seed the random numbers"},
    {"quiet", 'q', NULL, parse_flag, AT(quiet), 0, "write no warnings"},
    {"progress", 0, NULL, parse_flag, AT(progress), 0, "show progress, even off a terminal"},
    {"help", 'h', NULL, parse_flag, AT(help), 0, "show this help"},
    {"version", 'V', NULL, parse_flag, AT(version), 0, "show the version"},
};
/* clang-format on */

_Static_assert(COUNT_OF(table) <= MOST_OPTIONS, "raise MOST_OPTIONS");

const OptionSpec *option_at(size_t index) { return index < COUNT_OF(table) ? &table[index] : NULL; }

size_t option_index(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (strcmp(table[i].name, name) == 0)
            return i;
    return NOT_FOUND;
}

static bool is_real(const OptionSpec *spec)
{
    return spec->parse == parse_positive || spec->parse == parse_nonnegative || spec->parse == parse_level ||
           spec->parse == parse_penalty || spec->parse == parse_shrinkage;
}

static void *field_of(const Options *options, const OptionSpec *spec)
{
    return (char *)options + spec->offset;
}

void options_init(Options *options)
{
    cpu_set_t cpus;
    *options = (Options){.style.delimiter = ',', .memory = 1 << 30, .count = 1};
    options->settings.threads = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
    record_parse_list(text_of("NA,N/A,NaN,null,?"), &options->reading.missing);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (is_real(&table[i]))
            *(double *)field_of(options, &table[i]) = NAN;
}

void options_free(Options *options)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        ArgumentParser *parse = table[i].parse;
        void *field = parse == parse_priors ? &options->settings.priors : field_of(options, &table[i]);
        if (parse == parse_text || parse == parse_label || parse == parse_column_or_count)
            free_pointee(field);
        if (parse == parse_numbers || parse == parse_range)
            free(((Numbers *)field)->values);
        if (parse == parse_list || parse == parse_column || parse == parse_missing)
            names_free(field);
        if (parse == parse_assignments || parse == parse_priors) {
            names_free(&((Assignments *)field)->names);
            free(((Assignments *)field)->values);
        }
        free(options->given[i]);
    }
    *options = (Options){0};
}

bool options_set(Options *options, size_t index, const char *argument, Error *error)
{
    const OptionSpec *spec = &table[index];
    const bool continues = spec->parse == parse_list && options->given[index];
    if (spec->parse == parse_missing && !options->given[index]) /* the first list replaces the default */
        names_clear(&options->reading.missing);
    Buffer given = {0};
    buffer_printf(&given, "%s%s%s", continues ? options->given[index] : "", continues ? "," : "",
                  argument ? argument : "");
    buffer_string(&given);
    free(options->given[index]);
    options->given[index] = given.bytes;
    return spec->parse(spec, argument ? argument : "", field_of(options, spec), error);
}

bool options_given(const Options *options, const char *name)
{
    return options->given[option_index(name)] != NULL;
}

const char *options_canonical(const Options *options, size_t index, Buffer *scratch)
{
    const OptionSpec *spec = &table[index];
    const void *field = field_of(options, spec);
    if (!options->given[index] || (spec->parse == parse_choice && !*(const unsigned *)field))
        return NULL;
    Numbers numbers = {0};
    if (spec->parse == parse_numbers || spec->parse == parse_range)
        numbers = *(const Numbers *)field;
    else if (is_real(spec) && *(const double *)field != CHOOSE_FOR_ME)
        numbers = (Numbers){1, field_of(options, spec)};
    else
        return options->given[index];
    scratch->length = 0;
    for (size_t i = 0; i < numbers.count; i++)
        write_number(scratch, &MODEL_STYLE, numbers.values[i]);
    scratch->length--;
    return buffer_string(scratch);
}

bool options_allow(const Options *options, const char *list, const char *more, const char *what, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *name = table[i].name;
        if (options->given[i] && !word_listed(COMMON_OPTIONS, name) && !word_listed(list, name) &&
            !word_listed(more, name))
            return table[i].letter
                       ? fail_usage(error, "-%c (--%s) does not apply to %s", table[i].letter, name, what)
                       : fail_usage(error, "--%s does not apply to %s", name, what);
    }
    return true;
}

bool options_finish(Options *options, Error *error)
{
    static const char *const exclusive[][2] = {
        {"header", "no-header"}, {"every", "partial"}, {"cv", "every"},
        {"cv", "partial"},       {"bare", "impute"},   {"at", "rows"},
    };
    for (size_t i = 0; i < COUNT_OF(exclusive); i++)
        if (options_given(options, exclusive[i][0]) && options_given(options, exclusive[i][1]))
            return fail_usage(error, "--%s and --%s do not go together; give one", exclusive[i][0],
                              exclusive[i][1]);
    options->reading.missing_is_error = options->missing;
    options->settings.threads = smaller(options->settings.threads, MOST_THREADS);
    options->settings.has_init = options->init != NULL;
    options->settings.project = options->project != NULL;
    options->style.decimal_comma = options->reading.decimal_comma && options->style.delimiter != ',';
    options->style.digits = smaller(options->style.digits, 17);
    return true;
}
