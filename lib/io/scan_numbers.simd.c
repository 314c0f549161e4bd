/*
 * A decimal of at most 16 characters is an integer m ≤ 2^53 over a power of ten ≤ 10^15. Both are exact
 * doubles, so one division rounds correctly (Clinger 1990). Anything else goes to number_parse.
 */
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

/* The 16 bytes before the ends of every second span. */
ALWAYS_INLINE Register load_tails(const char *text, const Span *spans)
{
#define TAIL(i) _mm_loadu_si128((const void *)(text + spans[i].end - 16))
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
ALWAYS_INLINE Values eight_digits(Words digits)
{
    const Words pairs = APPLY(maddubs_epi16, digits, WIDE(set1_epi16)(1 << 8 | 10));
    const Words fours = APPLY(madd_epi16, pairs, WIDE(set1_epi32)(1 << 16 | 100));
    const Words whole = APPLY(mul_epu32, fours, (Words){0} + 10000) + (fours >> 32);
    return (Values)(whole | 0x4330000000000000U) - 0x1p52;
}

/* Converts CELLS spans, and returns a bit for each that is not a short decimal. */
ALWAYS_INLINE unsigned convert_group(const char *text, const Span *spans, char decimal_mark, double *values)
{
    Words packed;
    memcpy(&packed, spans, sizeof packed);
    Words bits = ((packed >> 32) - (packed & 0xFFFFFFFFU) - 1) * 8;
    const Words too_long = (Words)((Counts)bits > 128);
    if (nonzero_lanes(too_long) == (1U << CELLS) - 1)
        return (1U << CELLS) - 1;

    /* Each cell ends at the top of `back`. A shift by 64 or more, or by less than 0, gives 0. */
    const Register even = load_tails(text, spans), odd = load_tails(text, spans + 1);
    Words front = APPLY(unpacklo_epi64, even, odd), back = APPLY(unpackhi_epi64, even, odd);
    const Words first = (APPLY(srlv_epi64, back, 64 - bits) | APPLY(srlv_epi64, front, 128 - bits)) & 0xFF;
    const Words negative = (Words)(first == '-');
    bits -= negative & 8;
    const Words ones = ~(Words){0};
    back = (back ^ EACH_BYTE('0')) & ~APPLY(srlv_epi64, ones, bits);
    front = (front ^ EACH_BYTE('0')) & APPLY(sllv_epi64, ones, 128 - bits);

    /* Close the gap at the mark by moving what stands before it. A second mark stays, and is no digit. */
    const Bytes mark = (Bytes)EACH_BYTE(decimal_mark ^ '0');
    const Words back_mark = (Words)((Bytes)back == mark) & EACH_BYTE(1);
    const Words front_mark = (Words)((Bytes)front == mark) & EACH_BYTE(1);
    const Words in_back = (Words)(back_mark != 0), marked = (Words)((back_mark | front_mark) != 0);
    const Words back_moves = ((back_mark << 8) - 1) & in_back;
    const Words front_moves = (((front_mark << 8) - 1) & marked) | in_back;
    back = (back & ~back_moves) | ((back << 8 | front >> 56) & back_moves);
    front = (front & ~front_moves) | (front << 8 & front_moves);
    const Words unmoved = (~back_moves & EACH_BYTE(1)) + (~front_moves & EACH_BYTE(1));
    const Words decimals = APPLY(sad_epu8, unmoved, (Words){0}) & marked;

    const Values whole = eight_digits(front) * 1e8 + eight_digits(back);
    const Words quotient = (Words)(whole / power_of_ten(decimals)) | negative << 63;
    memcpy(values, &quotient, sizeof quotient);
    const Words no_digit = (Words)(bits == (marked & 8));
    const Words not_digits = APPLY(subs_epu8, APPLY(max_epu8, front, back), EACH_BYTE(9));
    return nonzero_lanes(too_long | no_digit | not_digits | (Words)(whole >= 0x1p53));
}
#else
enum { CELLS = 1 };

ALWAYS_INLINE unsigned convert_group(const char *text, const Span *spans, char decimal_mark, double *values)
{
    const char *at = text + spans->before + 1, *end = text + spans->end, *mark = NULL;
    if (end - at > 16)
        return 1;
    const bool negative = *at == '-';
    const char *first = at += negative;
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
    for (size_t i = count; count && i < count + CELLS; i++)
        spans[i] = spans[count - 1];
    for (size_t i = 0; i < count; i += CELLS) {
        for (unsigned left = convert_group(text, spans + i, decimal_mark, values + i); left;
             left &= left - 1) {
            const size_t cell = i + (size_t)__builtin_ctz(left);
            values[cell] = convert_one(text, spans[cell], decimal_mark);
            any_nan |= isnan(values[cell]);
        }
    }
    return any_nan;
}
