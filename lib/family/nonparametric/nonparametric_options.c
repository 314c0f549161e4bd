#include "family/nonparametric/nonparametric_options.h"

#include <math.h>

static bool parse_bandwidth(const Option *option, const char *text, void *value, Error *error)
{
    BandwidthChoice *choice = value;
    choice->cv = strcmp(text, "cv") == 0;
    choice->fixed.count = 0;
    bool usable = choice->cv || argument_numbers(text, &choice->fixed);
    for (size_t j = 0; usable && j < choice->fixed.count; j++)
        usable = bandwidth_is_usable(choice->fixed.values[j]);
    if (!usable)
        return argument_refuse(option, text, "cv or a list of numbers above 0 (1e-300 to 1e300)", error);
    return true;
}

static void spell_bandwidth(const void *value, Buffer *out)
{
    const BandwidthChoice *choice = value;
    if (choice->cv)
        buffer_add(out, text_of("cv"));
    else
        option_numbers.spell(&choice->fixed, out);
}

static void release_bandwidth(void *value) { free(((BandwidthChoice *)value)->fixed.values); }

static const OptionType option_bandwidth = {sizeof(BandwidthChoice), parse_bandwidth,
                                            .spell = spell_bandwidth, .release = release_bandwidth};

/* clang-format off */
static const Option nonparametric_rows[] = {
    {"bins", 0, "M", &option_optional_count, "the number of equal bins (Sturges' rule)",
     OPTION_AT(nonparametric, bins), .record = OPTION_RECORDED},
    {"range", 0, "LO,HI", &option_range, "what the bins cover; the fit then takes one pass",
     OPTION_AT(nonparametric, range), .record = OPTION_RECORDED},
    {"bandwidth", 0, "H,...|cv", &option_bandwidth, "the kernels' standard deviations (a rule of thumb)",
     OPTION_AT(nonparametric, bandwidth), .record = OPTION_RECORDED},
    {"neighbours", 'k', "K", &option_optional_count, "the number of neighbours (the square root of N)",
     OPTION_AT(nonparametric, neighbours), .record = OPTION_RECORDED},
};
/* clang-format on */

const OptionGroup nonparametric_option_group = {OPTION_TABLE(nonparametric, nonparametric_rows)};

double neighbours_wanted(const Options *options, double weight)
{
    const OptionalCount given = nonparametric_options(options)->neighbours;
    return given.given ? (double)given.value : fmax(round(sqrt(weight)), 1);
}
