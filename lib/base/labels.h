/* Users' text: its normal form, its order, near-duplicates, and how it is shown. */
#pragma once

#include "base/names.h"

/* Trimmed and in NFC; bytes that are not UTF-8 stay. The result points into `raw` or `scratch`. */
Text label_normalise(Text raw, Buffer *scratch);
/* Whether it is ASCII without spaces or controls, and not empty. Such a label is in normal form. */
static inline bool label_is_plain(Text raw)
{
    bool plain = raw.length > 0;
    for (size_t i = 0; i < raw.length; i++)
        plain &= (signed char)raw.bytes[i] > ' ';
    return plain;
}
/* Replaces `folded` with the label in one letter case. */
void label_fold(Text label, Buffer *folded);

/*
 * The indexes of `labels` in order: by number if all are numbers, else by bytes. A key's parts, which NULs
 * separate, are ordered each by that rule. The caller frees the result.
 */
size_t *labels_order(const Names *labels);
/* labels_order, which also fills `sorted` and warns of labels that differ only by case or as numbers. */
size_t *labels_sort(const Names *labels, Names *sorted, const Reporter *reporter);
void labels_review(const Names *labels, const Reporter *reporter);

/* Appends the text with control characters and broken UTF-8 escaped; returns its width on a terminal. */
size_t label_display(Text label, Buffer *out);
