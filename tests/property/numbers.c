/* Numbers are read bit for bit as strtod reads them, and written in the fewest digits that read back. */
#include <math.h>
#include <stdio.h>

#include "dice.h"
#include "io/number.h"
#include "io/scan.h"

enum { BATCHES = 6000, MOST_CELLS = 140, FORMATTED = 60000 };

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_MAX : bits;
}

/* Of every size, of middling size, or short. */
static double any_double(Dice *dice)
{
    const uint64_t bits = dice_bits(dice);
    double value;
    memcpy(&value, &bits, sizeof value);
    const size_t kind = dice_below(dice, 3);
    if (kind == 0 && isfinite(value))
        return value;
    if (kind == 1)
        return ldexp((double)(int64_t)bits, (int)dice_below(dice, 90) - 85);
    return (double)(bits % 100000) / pow(10, (double)dice_below(dice, 12));
}

static void add_digits(Dice *dice, Buffer *cell, const char *digits, size_t most)
{
    for (size_t left = dice_below(dice, most + 1); left; left--)
        buffer_add_byte(cell, dice_letter(dice, digits));
}

/* Halfway between two doubles, exactly or to about as many digits as a vector's lane holds. */
static void add_near_tie(Dice *dice, Buffer *cell)
{
    const long double tie = (long double)(dice_bits(dice) >> 10 | 1ULL << 53 | 1);
    buffer_printf(cell, "%.30Lf", ldexpl(tie, (int)dice_below(dice, 90) - 64));
    cell->length = 17 + dice_below(dice, 9);
}

static void make_cell(Dice *dice, Buffer *cell)
{
    static const char *const edges[] = {"9007199254740991",
                                        "9007199254740993",
                                        "9999999999999999",
                                        "-0",
                                        "-.",
                                        ".000000000000001",
                                        "4.9e-324",
                                        "2.4e-324",
                                        "1.7976931348623159e308",
                                        "9007199254740992.5",
                                        "18446744073709551617",
                                        "1e23",
                                        ".00000000000000000000001",
                                        "0.0000000000000000000003",
                                        "-0.00000000000000000000",
                                        "999999999999999999999999",
                                        "900719925474099299999999",
                                        "1e",
                                        "+-1"};
    const size_t kind = dice_below(dice, 11);
    cell->length = 0;
    if (kind == 0) {
        buffer_add(cell, text_of(edges[dice_below(dice, COUNT_OF(edges))]));
    } else if (kind == 1) {
        add_digits(dice, cell, "0123456789..--+eE/: ", 8);
    } else if (kind == 10) {
        add_near_tie(dice, cell);
    } else if (kind < 4) {
        buffer_printf(cell, "%.*g", 1 + (int)dice_below(dice, 19), any_double(dice));
    } else {
        add_digits(dice, cell, "-", 1);
        add_digits(dice, cell, "0123456789", kind < 6 ? 18 : 4);
        add_digits(dice, cell, ".", 1);
        add_digits(dice, cell, "0123456789", kind % 2 ? 18 : 6);
    }
}

static double by_strtod(const char *cell)
{
    char *end;
    const double value = strtod(cell, &end);
    return end > cell && !end[strspn(end, " ")] ? value : NAN;
}

typedef bool Converter(const char *text, Span *spans, size_t count, char decimal_mark, double *values);

static bool converts_batch(Dice *dice, Converter *convert, char mark)
{
    SCOPED(buffer_free) Buffer text = {0}, cell = {0};
    Span spans[MOST_CELLS + SCAN_MARGIN];
    double expected[MOST_CELLS], values[MOST_CELLS + SCAN_MARGIN];
    const size_t count = 1 + dice_below(dice, MOST_CELLS);
    /* The longest cell settles how its neighbours are converted. */
    static const size_t limits[] = {8, 9, 16, 17, SIZE_MAX, SIZE_MAX};
    const size_t limit = limits[dice_below(dice, COUNT_OF(limits))];
    buffer_printf(&text, "%0*d;", SCAN_MARGIN, 7);
    for (size_t i = 0; i < count; i++) {
        do
            make_cell(dice, &cell);
        while (cell.length > limit);
        expected[i] = by_strtod(buffer_string(&cell));
        spans[i] = (Span){(uint32_t)text.length - 1, (uint32_t)(text.length + cell.length)};
        for (size_t at = 0; at < cell.length; at++)
            buffer_add_byte(&text, (char)(cell.bytes[at] == '.' ? mark : cell.bytes[at]));
        buffer_add_byte(&text, ';');
    }
    buffer_printf(&text, "%0*d", SCAN_MARGIN, 7);
    const bool any_nan = convert(text.bytes, spans, count, mark, values);
    bool nan_expected = false;
    for (size_t i = 0; i < count; i++) {
        const Text read =
            text_trim((Text){text.bytes + spans[i].before + 1, spans[i].end - spans[i].before - 1});
        nan_expected |= !isfinite(expected[i]);
        if (bits_of(values[i]) != bits_of(isfinite(expected[i]) ? expected[i] : NAN) ||
            bits_of(number_parse(read.bytes, read.length, mark)) != bits_of(expected[i])) {
            printf("\"%.*s\" is %a, not %a\n", SHOWN(read), expected[i], values[i]);
            return false;
        }
    }
    return any_nan == nan_expected;
}

static bool converts(Converter *convert)
{
    Dice dice = {2};
    for (size_t batch = 0; batch < BATCHES; batch++)
        if (!converts_batch(&dice, convert, batch % 4 ? '.' : ','))
            return false;
    return true;
}

static int significant_digits(const char *text)
{
    int count = 0, zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        zeros = *text == '0' ? zeros + 1 : *text == '.' ? zeros : 0;
    }
    return count - zeros;
}

static double rounded(double value, int digits)
{
    char text[512];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

static bool formats(double value, int digits)
{
    char shortest[NUMBER_ROOM], cut[NUMBER_ROOM];
    *number_format(shortest, value, 0) = '\0';
    *number_format(cut, value, digits) = '\0';
    const int count = significant_digits(shortest);
    if (by_strtod(shortest) == value && (count < 2 || rounded(value, count - 1) != value) &&
        (by_strtod(cut) == rounded(value, digits) || isinf(rounded(value, digits))))
        return true;
    printf("%.17g is written %s, and to %d digits %s\n", value, shortest, digits, cut);
    return false;
}

int main(void)
{
    Dice dice = {3};
    bool ok = converts(scan_numbers_portable);
#ifdef HAS_AVX2
    ok = ok && (!HAS_AVX2 || converts(scan_numbers_avx2)) && (!HAS_AVX512 || converts(scan_numbers_avx512));
#endif
    for (size_t i = 0; ok && i < FORMATTED; i++)
        ok = formats(any_double(&dice), 1 + (int)dice_below(&dice, 17));
    for (int exponent = -1074; ok && exponent < 1024; exponent++)
        ok = formats(ldexp(1, exponent), 3) && formats(-pow(10, floor(exponent * 0.3)), 1);
    return !ok;
}
