/*
 * Most cells are short decimals without an exponent. One of at most 16 characters is an integer m over a
 * power of ten of at most 10^15. If m < 2^53, both are exact as doubles, and one division gives the correctly
 * rounded value (Clinger 1990). A decimal of up to 24 characters takes a second division, for the remainder,
 * and anything else goes to number_parse.
 *
 * The vector code converts a group of cells at once, one in each 64-bit lane. It loads the words that end
 * where each cell ends, so that the last digits line up whatever the lengths, and clears the bytes before the
 * first digit. It then removes the decimal mark by moving what precedes it up one byte; the bytes that did
 * not move are the decimal places. Multiplications join neighbouring digits into numbers of two, four and
 * then eight digits. A lane with any byte that is not a digit is marked bad, and its cell is converted alone.
 *
 * Loading, reading the digits and dividing are each a loop over a run of groups. As one loop they are too
 * long a chain for the processor to overlap one group with the next.
 */
#include <assert.h>
#include <math.h>

#include "base/buffer.h"
#include "io/number.h"
#include "io/scan.h"

static double convert_one(const char *text, Span span, char decimal_mark)
{
    const Text cell = text_trim((Text){text + span.before + 1, span.end - span.before - 1});
    const double value = number_parse(cell.bytes, cell.length, decimal_mark);
    return isinf(value) ? NAN : value;
}

#ifdef __AVX2__
#include <immintrin.h>

/* One cell a 64-bit lane. Comparisons give all ones or zero. */
#ifdef __AVX512BW__
enum { CELLS = 8 };
#define WIDE(operation) _mm512_##operation
typedef __m512i Register;
#else
enum { CELLS = 4 };
#define WIDE(operation) _mm256_##operation
typedef __m256i Register;
#endif
enum { GROUPS = 8, RUN = GROUPS * CELLS };
typedef uint64_t Words __attribute__((vector_size(8 * CELLS)));
typedef int64_t Counts __attribute__((vector_size(8 * CELLS)));
typedef uint8_t Bytes __attribute__((vector_size(8 * CELLS)));
typedef double Values __attribute__((vector_size(8 * CELLS)));

#define APPLY(operation, a, b) ((Words)WIDE(operation)((Register)(a), (Register)(b)))
#define EACH_VALUE(value) ((Values){0} + (value))
#define EACH_BYTE(byte) ((Words){0} + 0x0101010101010101U * (uint8_t)(byte))

/* For every second span, the 16 bytes that start `distance` before its end. */
ALWAYS_INLINE Register load_tails(const char *text, const Span *spans, size_t distance)
{
#define TAIL(i) _mm_loadu_si128((const void *)(text + spans[i].end - distance))
    const __m256i low = _mm256_set_m128i(TAIL(2), TAIL(0));
#ifdef __AVX512BW__
    return _mm512_inserti32x4(_mm512_inserti32x4(_mm512_castsi256_si512(low), TAIL(4), 2), TAIL(6), 3);
#else
    return low;
#endif
}

/* 10 to the power of the exponent's lowest three bits. A gather from memory would be far slower. */
ALWAYS_INLINE Values small_power(Words exponent)
{
#ifdef __AVX512BW__
    const Values powers = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    return _mm512_permutexvar_pd((Register)exponent, powers);
#else
    /* These doubles have no bits in their low halves, and the eight high halves fit one register. */
    const Values first = {1e0, 1e1, 1e4, 1e5}, second = {1e2, 1e3, 1e6, 1e7};
    const __m256 halves = _mm256_shuffle_ps((__m256)first, (__m256)second, _MM_SHUFFLE(3, 1, 3, 1));
    return (Values)(APPLY(permutevar8x32_epi32, halves, exponent) << 32);
#endif
}

ALWAYS_INLINE Values scale_where(Counts where, Values values, double factor)
{
    return (Values)((where & (Counts)(values * factor)) | (~where & (Counts)values));
}

/* Exact up to 10^22. The exponent is below 8 for each word. */
ALWAYS_INLINE Values power_of_ten(Words exponent, size_t words)
{
    Values power = small_power(exponent);
    if (words > 1)
        power = scale_where((Counts)exponent > 7, power, 1e8);
    if (words > 2)
        power = scale_where((Counts)exponent > 15, power, 1e8);
    return power;
}

ALWAYS_INLINE unsigned nonzero_lanes(Words words)
{
#ifdef __AVX512BW__
    return _mm512_test_epi64_mask((Register)words, (Register)words);
#else
    return (unsigned)_mm256_movemask_pd((__m256d)(words == 0)) ^ 15;
#endif
}

/* The number that eight digits spell, first digit in the lowest byte. */
ALWAYS_INLINE Words eight_digits(Words digits)
{
    const Words pairs = APPLY(maddubs_epi16, digits, WIDE(set1_epi16)(1 << 8 | 10));
    const Words fours = APPLY(madd_epi16, pairs, WIDE(set1_epi32)(1 << 16 | 100));
    return APPLY(mul_epu32, fours, (Words){0} + 10000) + (fours >> 32);
}

/* An integer below 2^52, used as the fraction bits of 2^52, makes the double 2^52 plus that integer. */
ALWAYS_INLINE Values to_double(Words small) { return (Values)(small | 0x4330000000000000U) - 0x1p52; }

enum { MOST_WORDS = 3 };
static_assert(8 * MOST_WORDS <= SCAN_MARGIN, "the first cell's words may start in the margin");
static_assert(RUN <= 64 && RUN <= (int)SCAN_MARGIN,
              "a run has a bit for each cell, and may end in the margin");
static_assert(sizeof(Span) == 8 && offsetof(Span, end) == 4, "a span is read as a lane, with its end on top");

typedef struct {
    Values eights[MOST_WORDS]; /* the digits in groups of eight, the last group first */
    Words decimals;            /* how many digits follow the mark */
    Words bad;                 /* not 0 if the cell is no plain decimal */
} Digits;

#define EACH_WORD(k, words) _Pragma("GCC unroll 3") for (size_t k = 0; (k) < (words); (k)++)

typedef struct {
    Words bytes[MOST_WORDS]; /* the last word first: a cell ends in the top byte of bytes[0] */
    Words sign;              /* all ones for minus */
    Words bits;              /* the length without the sign */
} Cells;

ALWAYS_INLINE Words bits_in(const Span *spans)
{
    Words packed;
    memcpy(&packed, spans, sizeof packed);
    return ((packed >> 32) - (packed & 0xFFFFFFFFU) - 1) * 8;
}

/* It loads two words or three. A longer cell has no sign, and keeps its length. */
ALWAYS_INLINE void load_cells(const char *text, const Span *spans, size_t words, Cells *cells)
{
    const Register even = load_tails(text, spans, 16), odd = load_tails(text, spans + 1, 16);
    const Words bits = bits_in(spans);
    cells->bytes[0] = APPLY(unpackhi_epi64, even, odd);
    cells->bytes[1] = APPLY(unpacklo_epi64, even, odd);
    if (words > 2)
        cells->bytes[2] = APPLY(unpacklo_epi64, load_tails(text, spans, 24), load_tails(text, spans + 1, 24));
    /* A shift by 64 or more, or by less than 0, gives 0, so the lowest byte comes from one word alone. */
    Words first = {0};
    EACH_WORD (k, words)
        first |= APPLY(srlv_epi64, cells->bytes[k], 64 * (k + 1) - bits);
    cells->sign = (Words)((first & 0xFF) == '-');
    cells->bits = bits - (cells->sign & 8);
}

/* The cells must fit in `words` words. */
ALWAYS_INLINE void read_digits(const Cells *cells, char decimal_mark, size_t words, Digits *digits)
{
    Words bytes[MOST_WORDS + 1] = {0};
    EACH_WORD (k, words) {
        const Words outside = APPLY(subs_epu16, (Words){0} + 64 * (k + 1), cells->bits);
        bytes[k] = (cells->bytes[k] ^ EACH_BYTE('0')) & APPLY(sllv_epi64, ~(Words){0}, outside);
    }

    /* Close the gap at the mark by moving what stands before it. A second mark stays, and is no digit. */
    Words marked = {0}, unmoved = {0}, largest = {0};
    EACH_WORD (k, words) {
        const Words mark = (Words)((Bytes)bytes[k] == (Bytes)EACH_BYTE(decimal_mark ^ '0')) & EACH_BYTE(1);
        const Words here = (Words)(mark != 0), moves = (((mark << 8) - 1) & here) | marked;
        const Words closed = (bytes[k] & ~moves) | ((bytes[k] << 8 | bytes[k + 1] >> 56) & moves);
        marked |= here;
        unmoved += ~moves & EACH_BYTE(1);
        largest = APPLY(max_epu8, largest, closed);
        digits->eights[k] = to_double(eight_digits(closed));
    }
    digits->decimals = APPLY(sad_epu8, unmoved, (Words){0}) & marked;
    digits->bad = (Words)(cells->bits == (marked & 8)) | APPLY(subs_epu8, largest, EACH_BYTE(9));
}

/* Sixteen digits may be rounded here, but they leave no room for a mark, and so are divided by 1. */
ALWAYS_INLINE Values divide_short(const Digits *digits, size_t words)
{
    const Values whole = words > 1 ? digits->eights[1] * 1e8 + digits->eights[0] : digits->eights[0];
    return whole / power_of_ten(digits->decimals, words);
}

/*
 * The digits make an integer m = high + low, exactly, in two doubles. With q the rounded high / p, a fused
 * operation gives the remainder high - qp exactly, so m / p = q + c, where c = (remainder + low) / p is known
 * to two roundings. If q + c rounds to the same double with c a little smaller and a little larger, that is
 * the correctly rounded value. Otherwise it is all but a tie, and the lane is marked bad.
 */
ALWAYS_INLINE Values divide_long(Digits *digits)
{
    const Values leading = digits->eights[2] * 1e8 + digits->eights[1], last = digits->eights[0];
    const Values high = WIDE(fmadd_pd)(leading, EACH_VALUE(1e8), last),
                 low = WIDE(fmsub_pd)(leading, EACH_VALUE(1e8), high) + last;
    const Values power = power_of_ten(digits->decimals, MOST_WORDS), quotient = high / power,
                 correction = (WIDE(fnmadd_pd)(quotient, power, high) + low) / power;
    const Values nearer = WIDE(fmadd_pd)(correction, EACH_VALUE(1 - 0x1p-40), quotient),
                 farther = WIDE(fmadd_pd)(correction, EACH_VALUE(1 + 0x1p-40), quotient);
    digits->bad |= (Words)((leading >= 0x1p53) | ((Counts)digits->decimals > 22) | (nearer != farther));
    return nearer;
}

ALWAYS_INLINE Words longer_than(Words bits, int64_t words) { return (Words)((Counts)bits > 64 * words); }

ALWAYS_INLINE uint64_t convert_loaded(const Cells *cells, char decimal_mark, size_t words, double *values)
{
    Digits digits[GROUPS];
    for (size_t g = 0; g < GROUPS; g++)
        read_digits(&cells[g], decimal_mark, words, &digits[g]);
    Words any_bad = {0};
    for (size_t g = 0; g < GROUPS; g++) {
        if (words == MOST_WORDS)
            digits[g].bad |= longer_than(cells[g].bits, MOST_WORDS);
        const Values size = words == MOST_WORDS ? divide_long(&digits[g]) : divide_short(&digits[g], words);
        const Words value = (Words)size | cells[g].sign << 63;
        memcpy(values + g * CELLS, &value, sizeof value);
        any_bad |= digits[g].bad;
    }
    uint64_t left = 0;
    for (size_t g = 0; nonzero_lanes(any_bad) && g < GROUPS; g++)
        left |= (uint64_t)nonzero_lanes(digits[g].bad) << g * CELLS;
    return left;
}

/* Converts RUN spans in as few words as the longest needs, and returns a bit for each that it could not. */
ALWAYS_INLINE uint64_t convert_run(const char *text, const Span *spans, char decimal_mark, double *values)
{
    Cells cells[GROUPS];
    Words longest = {0};
    for (size_t g = 0; g < GROUPS; g++) {
        load_cells(text, spans + g * CELLS, 2, &cells[g]);
        longest = APPLY(max_epu32, longest, cells[g].bits);
    }
    if (!nonzero_lanes(longer_than(longest, 1)))
        return convert_loaded(cells, decimal_mark, 1, values);
    if (!nonzero_lanes(longer_than(longest, 2)))
        return convert_loaded(cells, decimal_mark, 2, values);
    for (size_t g = 0; g < GROUPS; g++)
        load_cells(text, spans + g * CELLS, MOST_WORDS, &cells[g]);
    return convert_loaded(cells, decimal_mark, MOST_WORDS, values);
}
#else
enum { RUN = 1 };

ALWAYS_INLINE uint64_t convert_run(const char *text, const Span *spans, char decimal_mark, double *values)
{
    static const double powers_of_ten[16] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                             1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = text + spans->before + 1, *end = text + spans->end, *mark = NULL;
    if (end - at > 16)
        return 1;
    const bool negative = *at == '-';
    at += negative;
    const char *first = at;
    int64_t whole = 0;
    for (; at < end; at++) {
        if ((unsigned char)(*at - '0') <= 9)
            whole = 10 * whole + (*at - '0');
        else if (*at == decimal_mark && !mark)
            mark = at;
        else
            return 1;
    }
    *values = (double)whole / powers_of_ten[mark ? end - mark - 1 : 0] * (1 - 2 * negative);
    return end - first <= (mark != NULL) || whole >= 1LL << 53;
}
#endif

bool KERNEL(scan_numbers)(const char *text, Span *spans, size_t count, char decimal_mark, double *values)
{
    bool any_nan = false;
    /* Copies of the last span fill the last run. */
    for (size_t i = count; i % RUN; i++)
        spans[i] = spans[count - 1];
    for (size_t i = 0; i < count; i += RUN) {
        for (uint64_t left = convert_run(text, spans + i, decimal_mark, values + i); left; left &= left - 1) {
            const size_t cell = i + (size_t)__builtin_ctzll(left);
            if (cell >= count)
                break;
            values[cell] = convert_one(text, spans[cell], decimal_mark);
            any_nan |= isnan(values[cell]);
        }
    }
    return any_nan;
}
