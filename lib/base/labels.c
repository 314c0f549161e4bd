#include "base/labels.h"

#include <ctype.h>
#include <math.h>
#include <utf8proc.h>

#include "base/sortable.h"
#include "base/sorter.h"

static bool is_ascii(Text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] & 0x80)
            return false;
    return true;
}

static void map_unicode(Text text, utf8proc_option_t options, Buffer *out)
{
    OWNED utf8proc_uint8_t *mapped = NULL;
    const utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, &mapped,
                     options | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    if (length == UTF8PROC_ERROR_NOMEM)
        out_of_memory();
    out->length = 0;
    buffer_add(out, length < 0 ? text : (Text){(const char *)mapped, (size_t)length});
}

Text label_normalise(Text raw, Buffer *scratch)
{
    static const char no_break_space[] = "\xC2\xA0";
    Text text = text_trim(raw);
    if (is_ascii(text))
        return text;
    while (text_starts_with(text, no_break_space))
        text = text_trim((Text){text.bytes + 2, text.length - 2});
    while (text.length >= 2 && memcmp(text.bytes + text.length - 2, no_break_space, 2) == 0)
        text = text_trim((Text){text.bytes, text.length - 2});
    map_unicode(text, 0, scratch);
    return buffer_text(scratch);
}

void label_fold(Text label, Buffer *folded)
{
    if (!is_ascii(label)) {
        map_unicode(label, UTF8PROC_CASEFOLD, folded);
        return;
    }
    folded->length = 0;
    char *out = buffer_room(folded, label.length);
    for (size_t i = 0; i < label.length; i++)
        out[i] = (char)tolower(label.bytes[i]);
    folded->length = label.length;
}

/* NaN unless all of it is a decimal number. */
static double label_number(const char *label)
{
    char *end;
    if (!*label || label[strspn(label, "0123456789+-.eE")])
        return NAN;
    const double value = strtod(label, &end);
    return *end ? NAN : value;
}

typedef struct {
    const Names *labels;
    size_t parts;
    double *numbers; /* by label and part; 0 throughout a part that is not all numbers */
} Ordering;

/* Adding 0 makes -0 tie with 0. */
static uint64_t key_of_number(double number) { return sortable_key(number + 0.0); }

static uint64_t key_of_text(const char *text)
{
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++, text += *text != 0)
        key = key << 8 | (unsigned char)*text;
    return key;
}

static int compare_labels(const void *left, const void *right, void *context)
{
    const Ordering *ordering = context;
    const size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const char *a = names_at(ordering->labels, i), *b = names_at(ordering->labels, j);
    for (size_t part = 0; part < ordering->parts; part++) {
        const double x = ordering->numbers[i * ordering->parts + part];
        const double y = ordering->numbers[j * ordering->parts + part];
        const int order = x == y ? strcmp(a, b) : (x > y) - (x < y);
        if (order)
            return order;
        a += strlen(a) + 1;
        b += strlen(b) + 1;
    }
    return 0;
}

/*
 * A label may be a key of several parts, with NULs between, and then the parts are compared in turn. A part
 * is compared as a number if it is one in every label, and otherwise by its bytes.
 */
size_t *labels_order(const Names *labels)
{
    size_t parts = 1;
    for (size_t at = 0; labels->count && at < names_text(labels, 0).length; at++)
        parts += !names_at(labels, 0)[at];
    OWNED double *numbers = NEW(double, parts * labels->count);
    OWNED bool *textual = NEW(bool, parts);
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = names_at(labels, i);
        for (size_t part = 0; part < parts; part++) {
            if (!textual[part]) {
                numbers[i * parts + part] = label_number(label);
                textual[part] = isnan(numbers[i * parts + part]);
            }
            label += strlen(label) + 1;
        }
    }
    for (size_t i = 0; i < labels->count * parts; i++)
        if (textual[i % parts])
            numbers[i] = 0;
    /* Many labels are far apart in memory, so they are sorted by their starts, and only ties are compared. */
    OWNED SortItem *starts = NEW(SortItem, labels->count);
    for (size_t i = 0; i < labels->count; i++)
        starts[i] =
            (SortItem){textual[0] ? key_of_text(names_at(labels, i)) : key_of_number(numbers[i * parts]), i};
    sort_items(starts, labels->count);
    size_t *order = NEW(size_t, labels->count);
    for (size_t first = 0, end = 0; first < labels->count; first = end) {
        for (; end < labels->count && starts[end].major == starts[first].major; end++)
            order[end] = starts[end].minor;
        if (end - first > 1)
            qsort_r(order + first, end - first, sizeof *order, compare_labels,
                    &(Ordering){labels, parts, numbers});
    }
    return order;
}

void labels_review(const Names *labels, const Reporter *reporter)
{
    SCOPED(names_free) Names seen = {0};
    SCOPED(buffer_free) Buffer form = {0};
    for (size_t i = 0; i < labels->count; i++) {
        const double number = label_number(names_at(labels, i));
        /* Longer numbers may differ past what a double holds. */
        const bool numeric = fabs(number) < 0x1p53;
        form.length = 0;
        if (numeric)
            buffer_add(&form, (Text){(const char *)(const double[]){0, number + 0.0},
                                     2 * sizeof number}); /* no label has a NUL */
        else
            label_fold(names_text(labels, i), &form);
        const size_t twin = names_add_text(&seen, buffer_text(&form));
        if (twin != i) {
            report_warning(reporter,
                           "\"%.*s\" and \"%.*s\" %s but are kept apart; spell them alike to join them",
                           SHOWN(names_text(labels, twin)), SHOWN(names_text(labels, i)),
                           numeric ? "are equal as numbers" : "differ only by case");
            return;
        }
    }
}

size_t *labels_sort(const Names *labels, Names *sorted, const Reporter *reporter)
{
    size_t *order = labels_order(labels);
    for (size_t i = 0; i < labels->count; i++)
        names_append(sorted, names_text(labels, order[i]));
    labels_review(sorted, reporter);
    return order;
}

static bool is_control(utf8proc_int32_t code)
{
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return reorders || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

size_t label_display(Text label, Buffer *out)
{
    size_t width = 0;
    for (size_t at = 0; at < label.length;) {
        utf8proc_int32_t code;
        const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)label.bytes + at,
                                                       (utf8proc_ssize_t)(label.length - at), &code);
        if (size < 0 || is_control(code)) {
            buffer_printf(out, "\\x%02x", (unsigned char)label.bytes[at]);
            at++;
            width += 4;
        } else {
            buffer_add(out, (Text){label.bytes + at, (size_t)size});
            width += (size_t)utf8proc_charwidth(code);
            at += (size_t)size;
        }
    }
    return width;
}
