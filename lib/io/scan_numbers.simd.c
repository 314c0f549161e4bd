/*
 * Most cells are short decimals without an exponent. One of at most 16 characters is an integer m over a
 * power of ten of at most 10^15. If m < 2^53, both are exact as doubles, and one division gives the correctly
 * rounded value (Clinger 1990). Longer decimals of up to 19 digits go to number_round as m and the power, and
 * anything else goes to number_parse.
 *
 * The vector code converts several cells at once, one in each 64-bit lane. It loads the words that end where
 * each cell ends, so that the last digits line up whatever the lengths, and clears the bytes before the first
 * digit. It then removes the decimal mark by moving what precedes it up one byte; the bytes that did not move
 * are the decimal places. Multiplications join neighbouring digits into numbers of two, four and then eight
 * digits. A lane with any byte that is not a digit is marked bad, and its cell is converted on its own.
 */
#include <assert.h>
#include <math.h>

#include "base/buffer.h"
#include "io/number.h"
#include "io/scan.h"

static const double powers_of_ten[16] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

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
typedef uint64_t Words __attribute__((vector_size(8 * CELLS)));
typedef int64_t Counts __attribute__((vector_size(8 * CELLS)));
typedef uint8_t Bytes __attribute__((vector_size(8 * CELLS)));
typedef double Values __attribute__((vector_size(8 * CELLS)));

#define APPLY(operation, a, b) ((Words)WIDE(operation)((Register)(a), (Register)(b)))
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

ALWAYS_INLINE Values power_of_ten(Words exponent)
{
#ifdef __AVX512BW__
    return _mm512_permutex2var_pd(_mm512_loadu_pd(powers_of_ten), (Register)exponent,
                                  _mm512_loadu_pd(powers_of_ten + 8));
#else
    return _mm256_i64gather_pd(powers_of_ten, (Register)(exponent & 15), sizeof(double));
#endif
}

ALWAYS_INLINE unsigned nonzero_lanes(Words words)
{
#ifdef __AVX512BW__
    return _mm512_test_epi64_mask((Register)words, (Register)words);
#else
    return (unsigned)_mm256_movemask_pd((__m256d)(words != 0));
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
static_assert(sizeof(Words) <= sizeof((Decimals){0}.digits), "Decimals holds a whole group");
static_assert(sizeof(Span) == 8 && offsetof(Span, end) == 4, "a span is read as a lane, with its end on top");

typedef struct {
    Words eights[MOST_WORDS]; /* the digits in groups of eight, the last group first */
    Words decimals;           /* how many digits follow the mark */
    Words bad;                /* not 0 if the cell is no plain decimal */
} Digits;

#define EACH_WORD(k, words) _Pragma("GCC unroll 3") for (size_t k = 0; (k) < (words); (k)++)

typedef struct {
    Words bytes[MOST_WORDS + 1]; /* the last word first: a cell ends in the top byte of bytes[0] */
    Words sign;                  /* all ones for minus */
    Words bits;                  /* the length without the sign */
} Cells;

ALWAYS_INLINE Cells load_cells(const char *text, const Span *spans, Words bits, size_t words)
{
    const Register even = load_tails(text, spans, 16), odd = load_tails(text, spans + 1, 16);
    Cells cells = {{APPLY(unpackhi_epi64, even, odd), APPLY(unpacklo_epi64, even, odd)}};
    if (words > 2)
        cells.bytes[2] = APPLY(unpacklo_epi64, load_tails(text, spans, 24), load_tails(text, spans + 1, 24));
    /* A shift by 64 or more, or by less than 0, gives 0, so the lowest byte comes from one word alone. */
    Words first = {0};
    EACH_WORD (k, words)
        first |= APPLY(srlv_epi64, cells.bytes[k], 64 * (k + 1) - bits);
    cells.sign = (Words)((first & 0xFF) == '-');
    cells.bits = bits - (cells.sign & 8);
    return cells;
}

/* The cells must fit in `words` words. */
ALWAYS_INLINE Digits read_digits(const Cells *cells, char decimal_mark, size_t words)
{
    Digits digits = {0};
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
        digits.eights[k] = eight_digits(closed);
    }
    digits.decimals = APPLY(sad_epu8, unmoved, (Words){0}) & marked;
    digits.bad = (Words)(cells->bits == (marked & 8)) | APPLY(subs_epu8, largest, EACH_BYTE(9));
    return digits;
}

ALWAYS_INLINE Words longer_than(Words bits, int64_t words) { return (Words)((Counts)bits > 64 * words); }

ALWAYS_INLINE bool any_longer(Words bits, int64_t words)
{
#ifdef __AVX512BW__
    return _mm512_cmpgt_epi64_mask((Register)bits, _mm512_set1_epi64(64 * words));
#else
    return nonzero_lanes(longer_than(bits, words));
#endif
}

static unsigned convert_long(const char *text, const Span *spans, Words bits, char decimal_mark,
                             double *values)
{
    const Cells cells = load_cells(text, spans, bits, MOST_WORDS);
    const Digits digits = read_digits(&cells, decimal_mark, MOST_WORDS);
    const Words whole = (digits.eights[2] * 100000000 + digits.eights[1]) * 100000000 + digits.eights[0];
    const Words bad = digits.bad | longer_than(bits, MOST_WORDS) | (Words)((Counts)digits.eights[2] > 999);
    Decimals decimals;
    memcpy(decimals.digits, &whole, sizeof whole);
    memcpy(decimals.places, &digits.decimals, sizeof whole);
    memcpy(decimals.signs, &cells.sign, sizeof whole);
    return nonzero_lanes(bad) | number_round(&decimals, CELLS, values);
}

ALWAYS_INLINE unsigned convert_short(const Cells *cells, char decimal_mark, size_t words, double *values)
{
    Digits digits = read_digits(cells, decimal_mark, words);
    Values whole = to_double(digits.eights[0]);
    if (words > 1) {
        whole += to_double(digits.eights[1]) * 1e8;
        digits.bad |= (Words)(whole >= 0x1p53);
    }
    const Words quotient = (Words)(whole / power_of_ten(digits.decimals)) | cells->sign << 63;
    memcpy(values, &quotient, sizeof quotient);
    return nonzero_lanes(digits.bad);
}

/* Converts CELLS spans, and returns a bit for each that it could not. */
ALWAYS_INLINE unsigned convert_group(const char *text, const Span *spans, char decimal_mark, double *values)
{
    Words packed;
    memcpy(&packed, spans, sizeof packed);
    const Words bits = ((packed >> 32) - (packed & 0xFFFFFFFFU) - 1) * 8;
    if (any_longer(bits, 2))
        return convert_long(text, spans, bits, decimal_mark, values);
    const Cells cells = load_cells(text, spans, bits, 2);
    return any_longer(cells.bits, 1) ? convert_short(&cells, decimal_mark, 2, values)
                                     : convert_short(&cells, decimal_mark, 1, values);
}
#else
enum { CELLS = 1 };

ALWAYS_INLINE unsigned convert_group(const char *text, const Span *spans, char decimal_mark, double *values)
{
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
    /* Copies of the last span fill the last group. */
    for (size_t i = count; count && i < count + CELLS; i++)
        spans[i] = spans[count - 1];
    for (size_t i = 0; i < count; i += CELLS) {
        unsigned left = convert_group(text, spans + i, decimal_mark, values + i);
        while (left) {
            const size_t cell = i + (size_t)__builtin_ctz(left);
            values[cell] = convert_one(text, spans[cell], decimal_mark);
            any_nan |= isnan(values[cell]);
            left &= left - 1;
        }
    }
    return any_nan;
}
