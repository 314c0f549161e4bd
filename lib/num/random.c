#include "num/random.h"

#include <Random123/philox.h>
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Where the tail starts, for 256 layers of equal area under exp(-x²/2) (Marsaglia and Tsang 2000). */
#define TAIL_START 3.6541528853610088
static_assert(ZIGGURAT_LAYERS == 256, "TAIL_START depends on the number of layers");

/*
 * A purpose's key is the seed with these bits flipped. They spell words, but any that differ in their high
 * bits would do. Seeded results depend on them, which is why draws and folds must go on sharing the bare
 * seed.
 */
static const uint64_t KEY_MASKS[] = {
    [RANDOM_DRAWS] = 0,
    [RANDOM_FOLDS] = 0,
    [RANDOM_PERMUTATIONS] = 0x7065726d75746521,
    [RANDOM_TARGETS] = 0x7461726765747321,
    [RANDOM_EM_SAMPLE] = 0x656d73616d706c65,
    [RANDOM_EM_STARTS] = 0x656d737461727473,
    [RANDOM_PLOTTED_ROWS] = 0x706c6f74726f7773,
    [RANDOM_PLOTTED_DRAWS] = 0x706c6f7464726177,
};
static_assert(sizeof KEY_MASKS == RANDOM_PURPOSES * sizeof *KEY_MASKS, "each purpose has a mask");

void generator_init(Generator *generator, uint64_t seed, RandomPurpose purpose)
{
    double *edges = generator->edges, *heights = generator->heights;
    generator->key = seed ^ KEY_MASKS[purpose];
    edges[1] = TAIL_START;
    heights[1] = exp(-TAIL_START * TAIL_START / 2);
    const double area = TAIL_START * heights[1] + sqrt(M_PI / 2) * erfc(TAIL_START / M_SQRT2);
    edges[0] = area / heights[1];
    heights[0] = 0;
    for (size_t i = 2; i < ZIGGURAT_LAYERS; i++) {
        heights[i] = heights[i - 1] + area / edges[i - 1];
        edges[i] = sqrt(-2 * log(heights[i]));
    }
    edges[ZIGGURAT_LAYERS] = 0;
    heights[ZIGGURAT_LAYERS] = 1;
}

static void refill(Random *random)
{
    const philox4x64_ctr_t counter = {{random->blocks, random->row, random->stream, 0}};
    random->blocks++;
    const philox4x64_key_t key = {{random->generator->key, 0}};
    const philox4x64_ctr_t block = philox4x64(counter, key);
    static_assert(sizeof block.v == sizeof random->words, "a block fills the words");
    memcpy(random->words, block.v, sizeof random->words);
    random->words_left = RANDOM_WORDS;
}

static inline uint64_t random_bits(Random *random)
{
    if (!random->words_left)
        refill(random);
    random->words_left--;
    return random->words[random->words_left];
}

double random_uniform(Random *random)
{
    return ((double)(int64_t)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

size_t random_below(Random *random, size_t bound)
{
    return (size_t)((__uint128_t)random_bits(random) * bound >> 64);
}

/* A normal variate beyond TAIL_START, by rejection from an exponential. */
static double normal_tail(Random *random)
{
    for (;;) {
        const double x = -log(random_uniform(random)) / TAIL_START;
        const double y = -log(random_uniform(random));
        if (2 * y > x * x)
            return TAIL_START + x;
    }
}

/*
 * The ziggurat covers the curve exp(-x²/2) with a stack of rectangles of equal area. Layer i reaches out to
 * edges[i], and up from heights[i] to heights[i + 1]. One random word chooses a layer with its lowest bits,
 * and a signed x within that layer with its highest 54. Nearly always x is also within the next layer's edge,
 * where the whole layer lies under the curve, and is accepted at once. Otherwise a height is drawn too, and x
 * is accepted if that point is under the curve. The overhang of the lowest layer has the area of the tail,
 * and stands for it.
 */
static inline double ziggurat(Random *random)
{
    const double *edges = random->generator->edges, *heights = random->generator->heights;
    for (;;) {
        const uint64_t bits = random_bits(random);
        const size_t layer = bits % ZIGGURAT_LAYERS;
        const double x = (double)((int64_t)bits >> 10) * 0x1p-53 * edges[layer];
        if (fabs(x) < edges[layer + 1])
            return x;
        if (layer == 0)
            return copysign(normal_tail(random), x);
        const double y = heights[layer] + random_uniform(random) * (heights[layer + 1] - heights[layer]);
        if (y < exp(-x * x / 2))
            return x;
    }
}

double random_normal(Random *random) { return ziggurat(random); }

void random_normals(Random *random, double *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ziggurat(random);
}

/*
 * Marsaglia and Tsang's (2000) method proposes d·v, where v = (1 + cx)³ for a normal x. A cheap polynomial
 * bound accepts most proposals, and the exact test decides the rest. It needs a shape of at least 1; a
 * variate of a smaller shape a is one of shape a + 1 times U^(1/a), for a uniform U.
 */
double random_log_gamma(Random *random, double shape)
{
    double boost = 0;
    if (shape < 1) {
        boost = log(random_uniform(random)) / shape;
        shape += 1;
    }
    const double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = random_normal(random);
        if (c * x <= -1)
            continue;
        const double log_v = 3 * log1p(c * x);
        const double u = random_uniform(random);
        if (u < 1 - 0.0331 * x * x * x * x || log(u) < x * x / 2 + d * (log_v - expm1(log_v)))
            return log(d) + log_v + boost;
    }
}

size_t random_category(Random *random, const double *cumulative, size_t count)
{
    assert(count > 0);
    const double target = random_uniform(random) * cumulative[count - 1];
    size_t low = 0, high = count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (cumulative[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
