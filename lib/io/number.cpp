// This is the only C++ file, because its libraries are C++: fast_float reads numbers, Dragonbox finds the
// shortest digits that read back exactly, and <charconv> rounds to fewer.
//
// A number is written in three stages. Dragonbox turns it into an integer and a power of ten. The integer is
// padded with zeros to 17 digits and spelt, 16 of them in one vector. All 17 are then stored, whatever the
// notation, and the end of the text is set after the last that counts. Stores of a fixed size need no loop,
// but they reach past the text, which is why NUMBER_ROOM is more than the longest number. When fewer digits
// are asked for, the number is first replaced by the double nearest to its rounded decimal.
#include "io/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace
{

constexpr int most_digits = 17;
static_assert(NUMBER_ROOM >= 2 * most_digits,
              "write_large reaches past a sign, 16 digits, a point and 16 more");

using Quarters = uint32_t __attribute__((vector_size(16)));
using Pairs = uint16_t __attribute__((vector_size(16)));
using Bytes = uint8_t __attribute__((vector_size(16)));
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the digits are packed first digit lowest");

// The digits of two numbers below 10^8, one in each byte. Each number is split into two groups of four
// digits, each group into two pairs, and each pair into two digits. One vector division splits all the parts
// at once.
inline Bytes sixteen_digits(uint32_t upper, uint32_t lower)
{
    const auto fours =
        reinterpret_cast<Pairs>(Quarters{upper / 10000, upper % 10000, lower / 10000, lower % 10000});
    const Pairs hundreds = fours / 100;
    const Pairs twos =
        hundreds | reinterpret_cast<Pairs>(reinterpret_cast<Quarters>(fours - hundreds * 100) << 16);
    const Pairs tens = twos / 10;
    return reinterpret_cast<Bytes>(tens | (twos - tens * 10) << 8);
}

struct Decimal {
    uint64_t significand;
    int exponent;
};

// A positive number as 17 digits, the first not zero.
struct Digits {
    Bytes rest;
    char first;
    int count;    // without trailing zeros
    int exponent; // of the first digit

    void store(char *out) const
    {
        out[0] = first;
        std::memcpy(out + 1, &rest, sizeof rest);
    }
};

inline Decimal shortest_decimal(double magnitude)
{
    const auto decimal = jkj::dragonbox::to_decimal(magnitude, jkj::dragonbox::policy::sign::ignore,
                                                    jkj::dragonbox::policy::trailing_zero::ignore);
    return {decimal.significand, decimal.exponent};
}

inline Digits digits_of(Decimal decimal)
{
    constexpr uint64_t least = 10000000000000000U, eight = 100000000;
    while (decimal.significand < least / 100)
        decimal = {decimal.significand * 10, decimal.exponent - 1};
    static constexpr uint64_t paddings[] = {1, 10, 100}; // without a branch, for the usual 15 to 17 digits
    const int lacking =
        static_cast<int>(decimal.significand < least) + static_cast<int>(decimal.significand < least / 10);
    const uint64_t significand = decimal.significand * paddings[lacking];
    const auto upper = static_cast<uint32_t>(significand / eight);
    const uint32_t first = upper / uint32_t{eight};
    const Bytes rest =
        sixteen_digits(upper - first * uint32_t{eight}, static_cast<uint32_t>(significand - upper * eight));
    uint64_t halves[2];
    std::memcpy(halves, &rest, sizeof halves);
    // The last digits are the highest bytes, so the number's trailing zeros are a word's leading zeros.
    int count = 1;
    if (halves[1] != 0)
        count = most_digits - (__builtin_clzll(halves[1]) >> 3);
    else if (halves[0] != 0)
        count = 9 - (__builtin_clzll(halves[0]) >> 3);
    return {rest + '0', static_cast<char>('0' + first), count, decimal.exponent + most_digits - 1 - lacking};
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

// Writes a number with an exponent from -99 to 0. These are the most common, and they come in no order that
// the processor could predict, so 1.5, 0.0015 and 1.5e-07 take the same path without a branch.
inline char *write_small(char *out, const Digits &digits)
{
    const int size = -digits.exponent, scientific = -static_cast<int>(size > 4), zeros = size & ~scientific;
    std::memset(out, '0', 8);
    digits.store(out + 1 + zeros);
    out[0] = static_cast<char>('0' + (digits.first - '0') * static_cast<int>(zeros == 0));
    out[1] = '.';
    out += zeros + digits.count + static_cast<int>(zeros + digits.count > 1);
    const char power[] = {'e', '-', static_cast<char>('0' + size / 10), static_cast<char>('0' + size % 10)};
    std::memcpy(out, power, sizeof power);
    return out + (scientific & 4);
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

inline bool is_ordinary(double value) { return std::fabs(value) > 0 && std::fabs(value) < INFINITY; }

inline char *write_digits(char *out, double value, const Digits &digits)
{
    *out = '-';
    out += static_cast<int>(value < 0);
    if (!is_ordinary(value))
        return stpcpy(out, value == 0 ? "0" : std::isinf(value) ? "inf" : "");
    if (digits.exponent > -100 && digits.exponent <= 0)
        return write_small(out, digits);
    if (digits.exponent > 0 && digits.exponent < 16)
        return write_large(out, digits);
    return write_scientific(out, digits);
}

__attribute__((noinline)) double round_to(double value, int digits)
{
    if (digits >= most_digits)
        return value;
    char text[NUMBER_ROOM];
    const char *end =
        std::to_chars(text, text + NUMBER_ROOM, value, std::chars_format::scientific, digits - 1).ptr;
    const double rounded = number_parse(text, static_cast<size_t>(end - text), '.');
    return std::isinf(rounded) ? value : rounded;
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

// Each stage is a loop of its own, so that the processor can overlap the multiplications of several numbers.
__attribute__((flatten)) char *numbers_format(char *out, const double *values, size_t count, int digits,
                                              char delimiter)
{
    constexpr size_t batch = 16;
    for (size_t first = 0; first < count; first += batch) {
        const size_t size = std::min(batch, count - first);
        Decimal decimals[batch];
        Digits spelled[batch];
        for (size_t i = 0; i < size; i++) {
            double value = values[i];
            if (!is_ordinary(value))
                value = 1; // Dragonbox takes no zero, infinity or NaN; write_digits ignores these digits
            else if (digits > 0)
                value = round_to(value, digits);
            decimals[i] = shortest_decimal(value);
        }
        for (size_t i = 0; i < size; i++)
            spelled[i] = digits_of(decimals[i]);
        for (size_t i = 0; i < size; i++) {
            out = write_digits(out, values[i], spelled[i]);
            *out++ = delimiter;
        }
        values += batch;
    }
    return out;
}

char *number_format(char *out, double value, int digits)
{
    return numbers_format(out, &value, 1, digits, ' ') - 1;
}
