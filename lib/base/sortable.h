/* A double's bits, changed so that as unsigned integers they sort as the numbers do. -0 comes before 0. */
#pragma once

#include <stdint.h>
#include <string.h>

#define SORTABLE_SIGN (UINT64_C(1) << 63)

static inline uint64_t sortable_key(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & SORTABLE_SIGN ? ~bits : bits | SORTABLE_SIGN;
}

static inline double sortable_value(uint64_t key)
{
    const uint64_t bits = key & SORTABLE_SIGN ? key ^ SORTABLE_SIGN : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
