#include "report/listing.h"

enum { FLUSH_BYTES = 1 << 16 };

static void put_key_name(Listing *listing, Text key, const Names *key_names, const Names *columns)
{
    SCOPED(buffer_free) Buffer name = {0};
    buffer_add(&name, key);
    if (names_find_text(columns, key) != NOT_FOUND) {
        do
            buffer_printf(&name, "_key");
        while (names_find_text(columns, buffer_text(&name)) != NOT_FOUND ||
               names_find_text(key_names, buffer_text(&name)) != NOT_FOUND);
        report_warning(&listing->task->reporter,
                       "the key \"%.*s\" has the name of another column, so it is called \"%.70s\"",
                       SHOWN(key), buffer_string(&name));
    }
    listing_put_text(listing, buffer_string(&name));
}

Listing listing_begin(Task *task, const Names *key_names, const Names *columns)
{
    Listing listing = {task, key_names->count};
    for (size_t j = 0; j < key_names->count; j++)
        put_key_name(&listing, names_text(key_names, j), key_names, columns);
    write_names(&listing.text, task_style(task), columns);
    write_row_end(&listing.text, NOT_FOUND);
    return listing;
}

Listing listing_begin_listed(Task *task, const Names *key_names, const char *columns)
{
    SCOPED(names_free) Names names = {0};
    for (const char *at = columns; *at; at += *at == ' ') {
        const Text name = {at, strcspn(at, " ")};
        names_append(&names, name);
        at += name.length;
    }
    return listing_begin(task, key_names, &names);
}

void listing_begin_row(Listing *listing, Text key)
{
    listing->row_start = listing->text.length;
    write_key(&listing->text, task_style(listing->task), key, listing->key_count);
}

void listing_put_text(Listing *listing, const char *text)
{
    write_text(&listing->text, task_style(listing->task), text_of(text));
}

void listing_put_numbers(Listing *listing, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Style style = *task_style(listing->task);
        if (is_whole_number(values[i]))
            style.digits = 0;
        write_number(&listing->text, &style, values[i] + 0.0);
    }
}

bool listing_end_row(Listing *listing, Error *error)
{
    write_row_end(&listing->text, listing->row_start);
    return listing->text.length < FLUSH_BYTES || listing_finish(listing, error);
}

bool listing_finish(Listing *listing, Error *error)
{
    return output_drain(&listing->task->output, &listing->text, error);
}

void listing_free(Listing *listing) { buffer_free(&listing->text); }
