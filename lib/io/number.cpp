// The only C++ file: fast_float reads, Dragonbox finds the shortest digits, <charconv> rounds.
#include "io/number.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace
{

constexpr int most_digits = 17;

// The eight digits of a value below 10^8, one a byte, first digit lowest: halved thrice, in parallel.
inline uint64_t eight_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | (value % 10000) << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007FU;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (twos - 10 * tens) << 8;
}

inline void store_digits(char *out, uint64_t digits)
{
    digits += 0x3030303030303030U;
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        digits = __builtin_bswap64(digits);
    std::memcpy(out, &digits, sizeof digits);
}

// A positive number as 17 digits, the first not zero.
struct Digits {
    char first;
    uint64_t middle, last;
    int count;    // without trailing zeros
    int exponent; // of the first digit

    void store(char *out) const
    {
        out[0] = first;
        store_digits(out + 1, middle);
        store_digits(out + 9, last);
    }
};

inline Digits shortest_digits(double magnitude)
{
    const auto decimal = jkj::dragonbox::to_decimal(magnitude, jkj::dragonbox::policy::sign::ignore,
                                                    jkj::dragonbox::policy::trailing_zero::ignore);
    constexpr uint64_t least = 10000000000000000U, eight = 100000000;
    uint64_t significand = decimal.significand;
    int exponent = decimal.exponent + most_digits - 1;
    for (int step = 0; step < 2; step++) { // without a branch, for the usual 15 to 17 digits
        const bool is_short = significand < least;
        significand *= 1 + 9 * static_cast<uint64_t>(is_short);
        exponent -= static_cast<int>(is_short);
    }
    for (; significand < least; significand *= 10)
        exponent--;
    const uint64_t upper = significand / eight;
    const uint64_t middle = eight_digits(upper % eight), last = eight_digits(significand % eight);
    const int count = last != 0     ? most_digits - __builtin_clzll(last) / 8
                      : middle != 0 ? 9 - __builtin_clzll(middle) / 8
                                    : 1;
    return {static_cast<char>('0' + upper / eight), middle, last, count, exponent};
}

inline char *write_scientific(char *out, const Digits &digits)
{
    digits.store(out + 1);
    out[0] = digits.first;
    out[1] = '.';
    out += digits.count > 1 ? digits.count + 1 : 1;
    const int size = std::abs(digits.exponent);
    *out++ = 'e';
    *out++ = digits.exponent < 0 ? '-' : '+';
    if (size >= 100)
        *out++ = static_cast<char>('0' + size / 100);
    *out++ = static_cast<char>('0' + size / 10 % 10);
    *out++ = static_cast<char>('0' + size % 10);
    return out;
}

// For exponents from -4 to 0, which are the most common and come in no order that a branch could learn.
inline char *write_small(char *out, const Digits &digits)
{
    const int zeros = -digits.exponent;
    store_digits(out, 0);
    digits.store(out + 1 + zeros);
    out[0] = static_cast<char>('0' + (digits.first - '0') * static_cast<int>(zeros == 0));
    out[1] = '.';
    return out + zeros + digits.count + static_cast<int>(zeros + digits.count > 1);
}

inline char *write_large(char *out, const Digits &digits)
{
    const int whole = digits.exponent + 1;
    digits.store(out);
    if (digits.count <= whole)
        return out + whole;
    std::memmove(out + whole + 1, out + whole, most_digits - 1);
    out[whole] = '.';
    return out + digits.count + 1;
}

} // namespace

double number_parse(const char *text, size_t length, char decimal_mark)
{
    const char *end = text + length;
    if (length > 1 && text[0] == '+' && text[1] != '-')
        text++;
    double value = 0;
    const fast_float::parse_options options{fast_float::chars_format::general, decimal_mark};
    const auto result = fast_float::from_chars_advanced(text, end, value, options);
    return result.ptr == end && result.ec != std::errc::invalid_argument ? value : NAN;
}

char *number_format(char *out, double value, int digits)
{
    if (std::isnan(value))
        return out;
    if (value == 0 || std::isinf(value))
        return std::to_chars(out, out + NUMBER_ROOM, value + 0.0).ptr;
    if (digits > 0 && digits < most_digits) {
        const char *end =
            std::to_chars(out, out + NUMBER_ROOM, value, std::chars_format::scientific, digits - 1).ptr;
        const double rounded = number_parse(out, static_cast<size_t>(end - out), '.');
        value = std::isinf(rounded) ? value : rounded;
    }
    *out = '-';
    out += static_cast<int>(value < 0);
    const Digits shortest = shortest_digits(std::fabs(value));
    if (shortest.exponent >= -4 && shortest.exponent <= 0)
        return write_small(out, shortest);
    if (shortest.exponent > 0 && shortest.exponent < 16)
        return write_large(out, shortest);
    return write_scientific(out, shortest);
}
