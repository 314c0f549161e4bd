/*
 * A run is sorted by radix, most significant digit first. Each digit is cut from the range that the keys
 * actually span, so probabilities that crowd near 0 or 1 cost no idle passes. The runs are then merged
 * through a tree of losers (Knuth 5.4.1), in which an item takes one comparison for each level.
 */
#include "base/sorter.h"

enum { MOST_DIGIT_BITS = 11, FEW_ITEMS = 24, WINDOW_ITEMS = 512 };

/* It has no branch, since in a merge none could be predicted. */
static bool item_precedes(const SortItem *a, const SortItem *b)
{
    return (a->major < b->major) | ((a->major == b->major) & (a->minor < b->minor));
}

static void sort_by_insertion(SortItem *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const SortItem item = items[i];
        size_t place = i;
        for (; place && item_precedes(&item, &items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static uint64_t key_of(const SortItem *item, bool by_major) { return by_major ? item->major : item->minor; }

static int bit_length(uint64_t number) { return number ? 64 - __builtin_clzll(number) : 0; }

/* Unless it is `by_major`, the items have one major key. */
static void sort_by_radix(SortItem *items, size_t count, bool by_major, SortItem *scratch)
{
    if (count <= FEW_ITEMS) {
        sort_by_insertion(items, count);
        return;
    }
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = smaller(low, key_of(&items[i], by_major));
        high = larger(high, key_of(&items[i], by_major));
    }
    if (low == high) {
        if (by_major)
            sort_by_radix(items, count, false, scratch);
        return;
    }
    const int bits = bit_length(count) < MOST_DIGIT_BITS ? bit_length(count) : MOST_DIGIT_BITS;
    const int shift = bit_length((high - low) >> bits);
    const size_t digits = ((high - low) >> shift) + 1;
    uint32_t places[(1 << MOST_DIGIT_BITS) + 1];
    memset(places, 0, (digits + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((key_of(&items[i], by_major) - low) >> shift) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        scratch[places[(key_of(&items[i], by_major) - low) >> shift]++] = items[i];
    memcpy(items, scratch, count * sizeof *items);
    /* Each place is now the end of its digit's items. */
    for (size_t digit = 0, start = 0; digit < digits; start = places[digit++])
        if (places[digit] - start > 1)
            sort_by_radix(items + start, places[digit] - start, by_major, scratch);
}

void sort_items(SortItem *items, size_t count)
{
    OWNED SortItem *scratch = reallocate(NULL, count, sizeof *scratch);
    sort_by_radix(items, count, true, scratch);
}

Sorter sorter_new(Buckets *store, size_t bucket)
{
    return (Sorter){store, bucket, .open = NEW(SortItem, SORTER_RUN_ITEMS)};
}

void sorter_free(Sorter *sorter) { free(sorter->open); }

void sorter_close_run(Sorter *sorter)
{
    const size_t size = sorter->open_count * sizeof(SortItem);
    SortItem *run = buckets_extend(sorter->store, sorter->bucket, size);
    sort_by_radix(sorter->open, sorter->open_count, true, run);
    memcpy(run, sorter->open, size);
    buckets_close(sorter->store, sorter->bucket);
    sorter->closed += sorter->open_count;
    sorter->open_count = 0;
}

/* The part of a run that is in memory. */
typedef struct {
    size_t next, end; /* among all the closed items: those of the run that are still to be taken */
    SortItem items[WINDOW_ITEMS];
} RunWindow;

/* Sets `head` to the run's next item or, at its end, to one that follows every other. */
static bool take_head(const Sorter *sorter, RunWindow *run, SortItem *head, Error *error)
{
    _Static_assert(SORTER_RUN_ITEMS % WINDOW_ITEMS == 0, "a run starts at the start of a window");
    if (run->next == run->end) {
        *head = (SortItem){UINT64_MAX};
        return true;
    }
    const size_t place = run->next % WINDOW_ITEMS;
    if (!place &&
        !buckets_read_part(sorter->store, sorter->bucket, run->next * sizeof(SortItem),
                           smaller(WINDOW_ITEMS, run->end - run->next) * sizeof(SortItem), run->items, error))
        return false;
    *head = run->items[place];
    run->next++;
    return true;
}

/* Node n has the children 2n and 2n + 1, and node `runs` + r is run r. Returns the winner below a node. */
static size_t play_all(const SortItem *heads, size_t runs, size_t node, size_t *losers)
{
    if (node >= runs)
        return node - runs;
    const size_t left = play_all(heads, runs, 2 * node, losers),
                 right = play_all(heads, runs, 2 * node + 1, losers);
    const bool upset = item_precedes(&heads[right], &heads[left]);
    losers[node] = upset ? left : right;
    return upset ? right : left;
}

/* Returns the winner, now that the last one has a new head. */
static size_t replay(const SortItem *heads, size_t runs, size_t winner, size_t *losers)
{
    for (size_t node = (runs + winner) / 2; node; node /= 2) {
        const size_t upset = item_precedes(&heads[losers[node]], &heads[winner]);
        const size_t exchange = (losers[node] ^ winner) & -upset;
        losers[node] ^= exchange;
        winner ^= exchange;
    }
    return winner;
}

bool sorter_merge(Sorter *sorter, void (*take)(void *context, const SortItem *items, size_t count),
                  void *context, Error *error)
{
    if (sorter->open_count)
        sorter_close_run(sorter);
    const size_t total = sorter->closed, runs = (total + SORTER_RUN_ITEMS - 1) / SORTER_RUN_ITEMS;
    if (!runs)
        return true;
    OWNED RunWindow *windows = NEW(RunWindow, runs);
    OWNED SortItem *heads = NEW(SortItem, runs);
    OWNED size_t *losers = NEW(size_t, runs);
    for (size_t run = 0; run < runs; run++) {
        windows[run].next = run * SORTER_RUN_ITEMS;
        windows[run].end = smaller(total, (run + 1) * SORTER_RUN_ITEMS);
        if (!take_head(sorter, &windows[run], &heads[run], error))
            return false;
    }
    size_t winner = play_all(heads, runs, 1, losers);
    for (size_t done = 0; done < total; done += WINDOW_ITEMS) {
        SortItem merged[WINDOW_ITEMS];
        const size_t count = smaller(WINDOW_ITEMS, total - done);
        for (size_t i = 0; i < count; i++) {
            merged[i] = heads[winner];
            if (!take_head(sorter, &windows[winner], &heads[winner], error))
                return false;
            winner = replay(heads, runs, winner, losers);
        }
        take(context, merged, count);
    }
    return true;
}
