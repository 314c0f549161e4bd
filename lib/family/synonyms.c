#include "family/synonyms.h"

#include <ctype.h>

#include "family/registry.h"

enum { SHORTEST_PREFIX = 3, SHORTEST_MISSPELT = 5 };

/* Mostly the names that R, SciPy and scikit-learn use, in bare letters. */
static const struct {
    const char *name, *others;
} SYNONYMS[] = {
    {"gaussian", "normal norm mvn mvnorm mvnormal multivariatenormal"},
    {"student", "t studentt studentst"},
    {"lognormal", "lnorm loggaussian"},
    {"negative-binomial", "nb nbinom negbin negbinomial"},
    {"inverse-gamma", "invgamma"},
    {"bernoulli", "binary"},
    {"categorical", "discrete multinoulli"},
    {"kernel", "kde density parzen"},
    {"mixture", "gmm gaussianmixture em"},
    {"linear", "lm ols regression linearregression ridge lasso"},
    {"logistic", "logit probit softmax logisticregression"},
};

/* In lower case, without hyphens and the like. Uses and returns `into`'s string. */
static const char *bare_letters(const char *word, Buffer *into)
{
    into->length = 0;
    for (; *word; word++)
        if (!strchr("-_ '", *word))
            buffer_add_byte(into, (char)tolower((unsigned char)*word));
    return buffer_string(into);
}

/* Whether one letter added, lost or changed, or two swapped, would make the two equal. */
static bool within_one_slip(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= 1;
    const bool swapped = a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0;
    return swapped || strcmp(a + 1, b) == 0 || strcmp(a, b + 1) == 0 || strcmp(a + 1, b + 1) == 0;
}

static bool resembles(const char *letters, const char *name)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    const char *bare = bare_letters(name, &scratch);
    const size_t length = strlen(letters);
    return (length >= SHORTEST_PREFIX && strncmp(letters, bare, length) == 0) ||
           (length >= SHORTEST_MISSPELT && within_one_slip(letters, bare));
}

const char *family_meant(const char *word)
{
    SCOPED(buffer_free) Buffer scratch = {0};
    const char *letters = bare_letters(word, &scratch);
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++)
        if (word_listed(SYNONYMS[i].others, letters))
            return SYNONYMS[i].name;
    for (size_t i = 0; estimator_at(i); i++)
        if (resembles(letters, estimator_at(i)->name))
            return estimator_at(i)->name;
    for (size_t i = 0; family_at(i); i++)
        if (resembles(letters, family_at(i)->name))
            return family_at(i)->name;
    return word;
}

bool family_suggest(const char *word, bool (*accepts)(const char *name), Error *error)
{
    const char *meant = family_meant(word);
    const Error refusal = *error;
    if (accepts(meant))
        error_set(error, refusal.status, "%s; try %s", refusal.message, meant);
    return false;
}
