#include "num/envelope.h"

#include "base/rows.h"

/*
 * Putting the cells first, one after another, makes the matrix block diagonal with a dense border. For L
 * indexes in cells and m others, its factor then takes Lm numbers and Lm² steps, in place of L² and L³.
 */
Envelope *envelope_of_cells(const uint32_t *cells, size_t cell_count, size_t size)
{
    OWNED size_t *starts = NEW(size_t, cell_count + 2);
    OWNED uint32_t *order = order_by_id(cells, size, cell_count + 1, starts);
    Envelope *envelope = allocate(1, sizeof *envelope + (4 * size + 1) * sizeof(size_t));
    size_t *arrays = (size_t *)(envelope + 1);
    *envelope = (Envelope){.indexes = arrays,
                           .places = arrays + size,
                           .firsts = arrays + 2 * size,
                           .offsets = arrays + 3 * size};
    for (size_t place = 0; place < size; place++) {
        const size_t j = order[place];
        envelope->indexes[place] = j;
        envelope->places[j] = place;
        envelope->firsts[place] = cells[j] < cell_count ? starts[cells[j]] : 0;
        envelope->offsets[place + 1] = envelope->offsets[place] + place + 1 - envelope->firsts[place];
    }
    return envelope;
}
