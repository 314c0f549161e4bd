/* The connected sets of two factors' levels, by union and find with path halving. */
#include "solve/absorb/crossing.h"

static inline uint32_t root_of(uint32_t *parents, uint32_t node)
{
    while (parents[node] != node) {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    return node;
}

static inline uint32_t level_in_cell(const Crossing *crossing, const CellBlock *block, size_t i, size_t cell,
                                     size_t factor)
{
    if (factor == crossing->largest)
        return block->levels[i];
    size_t other = 0;
    while (crossing->factors[other] != factor)
        other++;
    return block->unknowns[cell * block->others + other] - (uint32_t)crossing->firsts[other];
}

/* The nodes are the first factor's levels and then the second's. */
static void join_block(const Crossing *crossing, const CellBlock *block, Linkage *linkage)
{
    const uint32_t offset = (uint32_t)crossing->absorption->tables[linkage->factors[0]].levels->count;
    for (size_t i = 0, cell = 0; i < block->level_count; i++) {
        for (; cell < block->ends[i]; cell++) {
            const uint32_t a =
                root_of(linkage->sets, level_in_cell(crossing, block, i, cell, linkage->factors[0]));
            const uint32_t b =
                root_of(linkage->sets, offset + level_in_cell(crossing, block, i, cell, linkage->factors[1]));
            if (a == b)
                continue;
            /*
             * The larger is the root, so a set that has any of the second factor's levels has one for its
             * root.
             */
            linkage->sets[a < b ? a : b] = a < b ? b : a;
            linkage->count -= a >= offset;
        }
    }
}

static bool link_pair(const Crossing *crossing, Linkage *linkage, Error *error)
{
    const Absorption *absorption = crossing->absorption;
    const size_t nodes = absorption->tables[linkage->factors[0]].levels->count +
                         absorption->tables[linkage->factors[1]].levels->count;
    linkage->sets = NEW(uint32_t, nodes);
    for (uint32_t node = 0; node < nodes; node++)
        linkage->sets[node] = node;
    linkage->count = absorption_level_count(absorption, linkage->factors[1]);
    SCOPED(buffer_free) Buffer scratch = {0};
    for (size_t index = 0; linkage->count > 1 && index < crossing->blocks.count; index++) {
        CellBlock block;
        if (!crossing_read(crossing, index, &scratch, &block, error))
            return false;
        join_block(crossing, &block, linkage);
    }
    for (uint32_t node = 0; linkage->count > 1 && node < nodes; node++)
        linkage->sets[node] = root_of(linkage->sets, node);
    return true;
}

bool crossing_link(const Crossing *crossing, Absorption *absorption, Error *error)
{
    absorption->linkages = NEW(Linkage, packed_row(absorption->count));
    for (size_t first = 0; first < absorption->count; first++) {
        for (size_t second = first + 1; second < absorption->count; second++) {
            Linkage linkage = {{first, second}};
            const bool ok = link_pair(crossing, &linkage, error);
            if (ok && linkage.count > 1)
                absorption->linkages[absorption->linkage_count++] = linkage;
            else
                free(linkage.sets);
            if (!ok)
                return false;
        }
    }
    return true;
}
