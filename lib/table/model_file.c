#include "table/model_file.h"

void model_file_free(ModelFile *file)
{
    if (file->strings)
        names_free(file->strings);
    names_free(&file->key_names);
    names_free(&file->keys);
    if (file->shelf)
        shelf_free(file->shelf);
    free(file->shelf);
    table_free(&file->common);
    free(file->strings);
    free(file->entries);
    free(file->tables);
    *file = (ModelFile){0};
}

bool model_file_fetch(const ModelFile *file, size_t group, Table *table, Error *error)
{
    table_set_family(table, file->tables->family);
    table->shared_strings = file->strings;
    table->count = 0;
    if (!shelf_get(file->shelf, group, table, error))
        return false;
    for (size_t i = 0; i < file->common.count; i++)
        table_append(table, file->common.entries[i]);
    return true;
}

const char *key_shown(Text key, Buffer *into)
{
    into->length = 0;
    for (size_t i = 0; i < key.length; i++)
        buffer_add_byte(into, (char)(key.bytes[i] ? key.bytes[i] : ','));
    return buffer_string(into);
}

bool model_file_blame(const ModelFile *file, size_t group, Error *error)
{
    SCOPED(buffer_free) Buffer key = {0};
    if (file->key_names.count)
        error_prefix(error, "group \"%.60s\": ", key_shown(names_text(&file->keys, group), &key));
    return fail_within(error, "%.200s: ", file->name);
}

bool model_file_blame_unless_usage(const ModelFile *file, size_t group, Error *error)
{
    if (error->status == STATUS_USAGE)
        return false;
    return model_file_blame(file, group, error);
}
