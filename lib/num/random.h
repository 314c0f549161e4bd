/*
 * Random variates from Philox, which turns a key and a counter into random bits. The key comes from the seed
 * and the purpose. The counter holds a row, a stream and a count of blocks, so one row's draws never depend
 * on another's.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ZIGGURAT_LAYERS = 256, RANDOM_WORDS = 4 };

/*
 * Rows that were drawn with a seed are often fitted, extended or plotted with the same seed. Each use of
 * random numbers therefore needs a purpose of its own here, or its choices would follow the values in those
 * rows.
 */
typedef enum {
    RANDOM_DRAWS,
    RANDOM_FOLDS,
    RANDOM_PERMUTATIONS,
    RANDOM_TARGETS,
    RANDOM_EM_SAMPLE,
    RANDOM_EM_STARTS,
    RANDOM_PLOTTED_ROWS,
    RANDOM_PLOTTED_DRAWS,
    RANDOM_PURPOSES
} RandomPurpose;

/* Constant once made, so threads share one. */
typedef struct {
    uint64_t key;
    double edges[ZIGGURAT_LAYERS + 1], heights[ZIGGURAT_LAYERS + 1];
} Generator;

void generator_init(Generator *generator, uint64_t seed, RandomPurpose purpose);

/* One of a generator's independent sequences. */
typedef struct {
    const Generator *generator;
    uint64_t row, stream, blocks;
    uint64_t words[RANDOM_WORDS];
    size_t words_left;
} Random;

static inline Random random_at(const Generator *generator, uint64_t row, uint64_t stream)
{
    return (Random){.generator = generator, .row = row, .stream = stream};
}

double random_uniform(Random *random); /* in (0, 1) */
size_t random_below(Random *random, size_t bound);
double random_normal(Random *random);
void random_normals(Random *random, double *out, size_t count);
/* The logarithm of a gamma variate of rate 1, which stays finite for shapes whose variates underflow. */
double random_log_gamma(Random *random, double shape);
/* An index, given the running totals of the weights. */
size_t random_category(Random *random, const double *cumulative, size_t count);
