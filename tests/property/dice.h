/* Seeded choices for the property tests. */
#pragma once

#include "base/names.h"

typedef struct {
    uint64_t state;
} Dice;

/* SplitMix64. */
static inline uint64_t dice_bits(Dice *dice)
{
    uint64_t z = dice->state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

static inline size_t dice_below(Dice *dice, size_t count) { return dice_bits(dice) % count; }

static inline char dice_letter(Dice *dice, const char *letters)
{
    return letters[dice_below(dice, strlen(letters))];
}

/* Uniform from -1 to 1. */
static inline double dice_signed(Dice *dice) { return (double)(dice_bits(dice) >> 11) * 0x1p-52 - 1; }
