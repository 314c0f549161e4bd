/* The reader's path equals libcsv on random CSV, well formed or not, however it is cut into blocks. */
#include <stdio.h>

#include "base/labels.h"
#include "csv_oracle.h"
#include "dice.h"

enum { TRIALS = 12000, LONG_TRIAL_EVERY = 600 };

static void add_letters(Dice *dice, Buffer *text, const char *letters, size_t most)
{
    for (size_t left = dice_below(dice, most + 1); left; left--)
        buffer_add_byte(text, dice_letter(dice, letters));
}

static void add_cell(Dice *dice, Buffer *text, char delimiter)
{
    const char *padding = is_padding(delimiter) ? " " : " \t";
    const size_t most_padding = dice_below(dice, 6) ? 0 : 2, most = dice_below(dice, 20) ? 6 : 150;
    add_letters(dice, text, padding, most_padding);
    if (dice_below(dice, 3)) {
        add_letters(dice, text, "0123456789.-ab #\xE9", most);
    } else {
        buffer_add_byte(text, '"');
        for (size_t left = dice_below(dice, most); left; left--) {
            const char c = dice_letter(dice, "01ab ,;|\t\r\n\"");
            buffer_add(text, c == '"' ? text_of("\"\"") : (Text){&c, 1});
        }
        buffer_add_byte(text, '"');
    }
    add_letters(dice, text, padding, most_padding);
}

static void add_table(Dice *dice, Buffer *text, char delimiter, size_t records)
{
    static const char *const ends[] = {"\n", "\n", "\r\n", "\r", "\n\n", "\r\n \r\n"};
    for (; records; records--) {
        for (size_t cells = 1 + dice_below(dice, 6); cells; cells--) {
            add_cell(dice, text, delimiter);
            if (cells > 1)
                buffer_add_byte(text, delimiter);
        }
        if (records > 1 || dice_below(dice, 2))
            buffer_add(text, text_of(ends[dice_below(dice, COUNT_OF(ends))]));
    }
}

int main(void)
{
    Dice dice = {1};
    SCOPED(buffer_free) Buffer text = {0}, shown = {0};
    for (size_t trial = 1; trial <= TRIALS; trial++) {
        const char delimiter = dice_letter(&dice, ",,;|\t ");
        const bool is_long = trial % LONG_TRIAL_EVERY == 0;
        const size_t size = 1 + dice_below(&dice, is_long ? 40000 : 300);
        text.length = 0;
        if (trial % 4 == 1)
            add_letters(&dice, &text, "a1,;| \t\r\n\"\"", 12);
        else
            add_table(&dice, &text, delimiter, is_long ? 1000 : dice_below(&dice, 12));
        if (trial % 4 == 2 && text.length)
            text.bytes[dice_below(&dice, text.length)] = '"';
        if (!agrees_with_libcsv(buffer_text(&text), delimiter, size)) {
            label_display(buffer_text(&text), &shown);
            printf("trial %zu, delimiter '%c', blocks of %zu: %s\n", trial, delimiter, size,
                   buffer_string(&shown));
            return 1;
        }
    }
    return 0;
}
