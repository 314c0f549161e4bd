/*
 * The scanner finds where cells and records end without a branch for each byte. It takes 64 bytes at a time
 * and compares them with the delimiter, the quote, CR and LF, which gives four masks with a bit for each
 * byte. A byte lies inside quotes if the quotes up to it are odd in number, so a prefix XOR of the quote mask
 * marks all such bytes at once. The delimiters and line ends that remain are the ends of cells, and their
 * positions are appended to `bounds`. A few flags carry the last byte's state into the next step.
 *
 * That settles every cell that has no quote, or just a pair around the whole of it. Any other quote opens
 * after its cell's first byte or closes before its last: it is doubled, or padded, or wrong. The scanner does
 * not judge such cells, but lists them in `odd` for libcsv to read.
 */
#include "io/scan.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* Bit i is set where bytes[i] is `wanted`. */
ALWAYS_INLINE uint64_t match(const char *bytes, char wanted)
{
    uint64_t mask = 0;
#if defined(__AVX512BW__)
    mask = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(wanted));
#elif defined(__AVX2__)
    for (int i = 0; i < 64; i += 32) {
        const __m256i equal =
            _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(bytes + i)), _mm256_set1_epi8(wanted));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << i;
    }
#elif defined(__SSE2__)
    for (int i = 0; i < 64; i += 16) {
        const __m128i equal =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(bytes + i)), _mm_set1_epi8(wanted));
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(equal) << i;
    }
#else
    for (int i = 0; i < 64; i++)
        mask |= (uint64_t)(bytes[i] == wanted) << i;
#endif
    return mask;
}

ALWAYS_INLINE size_t count_bits(uint64_t mask) { return (size_t)__builtin_popcountll(mask); }

/* The index of the lowest set bit. An empty mask is allowed, and gives a number that means nothing. */
ALWAYS_INLINE uint32_t lowest_bit(uint64_t mask)
{
#ifdef __BMI__
    return (uint32_t)_tzcnt_u64(mask);
#else
    return (uint32_t)__builtin_ctzll(mask | 1ULL << 63);
#endif
}

ALWAYS_INLINE uint64_t below_lowest(uint64_t mask) { return (mask - 1) & ~mask; }

/* Bit i of the result is the parity of bits 0 to i. */
ALWAYS_INLINE uint64_t prefix_xor(uint64_t mask)
{
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2)
        mask ^= mask << shift;
    return mask;
}

/*
 * Writes `base` plus the index of each set bit. It writes eight at a time, wanted or not, so that the
 * processor can predict the loop's length; the surplus is overwritten later or never read.
 */
ALWAYS_INLINE void list_bits(uint32_t *out, uint64_t mask, uint32_t base)
{
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            uint32_t position = base + lowest_bit(mask);
            __asm__("" : "+r"(position)); /* keeps the compiler from packing a vector, which is slower */
            out[i] = position;
            mask &= mask - 1;
        }
        out += 8;
    } while (mask);
}

#ifdef __AVX512BW__
/* The same by VBMI2, which packs the indexes in one step. Not every processor with AVX-512 has it. */
ALWAYS_INLINE void pack_bits(uint32_t *out, uint64_t mask, uint32_t base)
{
    const __m512i indexes =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i packed = indexes;
    __asm__("vpcompressb %1, %0%{%2%}" : "+v"(packed) : "v"(indexes), "Yk"(mask));
    for (size_t done = 0; done == 0 || done < count_bits(mask); done += 16) {
        const __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
        _mm512_storeu_si512(out + done, _mm512_add_epi32(wide, _mm512_set1_epi32((int)base)));
        packed = _mm512_alignr_epi32(packed, packed, 4);
    }
}
#define HAS_PACK_BITS __builtin_cpu_supports("avx512vbmi2")
#else
#define pack_bits list_bits
#define HAS_PACK_BITS false
#endif

/* Returns the ends that lie outside quotes, and notes the odd cells. */
ALWAYS_INLINE uint64_t apply_quotes(Scan *scan, uint64_t quotes, uint64_t ends)
{
    const uint64_t inside = prefix_xor(quotes) ^ (0 - (uint64_t)scan->inside_quotes);
    const uint64_t closing = quotes & ~inside;
    ends &= ~inside;
    const uint64_t opens_late = quotes & inside & (~ends << 1 | scan->within_cell);
    const uint64_t closes_early = (closing << 1 | scan->closing_quote) & ~ends;
    for (uint64_t odd = opens_late | closes_early; odd; odd &= odd - 1) {
        const uint32_t cell = (uint32_t)(scan->cells + count_bits(ends & below_lowest(odd)));
        if (!scan->odd_count || scan->odd[scan->odd_count - 1] != cell)
            scan->odd[scan->odd_count++] = cell;
    }
    scan->any_quote = true;
    scan->inside_quotes = inside >> 63;
    scan->closing_quote = closing >> 63;
    return ends;
}

ALWAYS_INLINE void scan_steps(Scan *scan, const char *text, size_t from, size_t to, char delimiter,
                              bool packs)
{
    Scan now = *scan;
    for (size_t at = from; at < to; at += 64) {
        const uint64_t feeds = match(text + at, '\n'), returns = match(text + at, '\r');
        const uint64_t quotes = match(text + at, '"');
        uint64_t ends = match(text + at, delimiter) | feeds | returns;
        now.lines += count_bits(returns | (feeds & ~(returns << 1 | now.carriage_return)));
        now.carriage_return = returns >> 63;
        if (quotes | now.inside_quotes | now.closing_quote)
            ends = apply_quotes(&now, quotes, ends);
        now.within_cell = !(ends >> 63);

        uint64_t line_ends = ends & (feeds | returns);
        uint32_t *start = now.starts + now.records + 1;
        now.records += count_bits(line_ends);
        /* One start is written even if no line ends here, which saves a branch. It is not counted. */
        do {
            *start++ = (uint32_t)(now.cells + count_bits(ends & below_lowest(line_ends)) + 1);
            line_ends &= line_ends - 1;
        } while (line_ends);
        if (packs)
            pack_bits(now.bounds + now.cells + 1, ends, (uint32_t)at);
        else
            list_bits(now.bounds + now.cells + 1, ends, (uint32_t)at);
        now.cells += count_bits(ends);
    }
    *scan = now;
}

void KERNEL(scan_cells)(Scan *scan, const char *text, size_t from, size_t to, char delimiter)
{
    if (HAS_PACK_BITS)
        scan_steps(scan, text, from, to, delimiter, true);
    else
        scan_steps(scan, text, from, to, delimiter, false);
}

size_t KERNEL(scan_count_quotes)(const char *text, size_t length)
{
    size_t count = 0, at = 0;
    for (; at + 64 <= length; at += 64)
        count += count_bits(match(text + at, '"'));
    for (; at < length; at++)
        count += text[at] == '"';
    return count;
}
