#include "driver/model_source.h"

#include "driver/typed.h"

bool model_source_open(ModelSource *source, const char *argument, Error *error)
{
    *source = (ModelSource){0};
    if (!typed_matches(argument))
        return model_reader_open(&source->reader, argument, error);
    source->typed = argument;
    return true;
}

Supply model_source_next(ModelSource *source, ModelFile *file, Error *error)
{
    if (!source->typed)
        return model_reader_next(&source->reader, file, error);
    if (source->typed_taken)
        return SUPPLY_ENDED;
    SCOPED(table_free) Table table = {0};
    if (!typed_parse(source->typed, &table, error)) {
        error_prefix(error, "%.200s: ", source->typed);
        return SUPPLY_FAILED;
    }
    model_file_of_table(file, source->typed, &table);
    source->typed_taken = true;
    return SUPPLY_READY;
}

void model_source_close(ModelSource *source) { model_reader_close(&source->reader); }

static bool read_last(ModelFile *file, const char *argument, bool shelves, Error *error)
{
    SCOPED(model_source_close) ModelSource source;
    if (!model_source_open(&source, argument, error))
        return false;
    source.reader.shelves = shelves;
    Supply supply = SUPPLY_READY;
    while (supply == SUPPLY_READY)
        supply = model_source_next(&source, file, error);
    return supply == SUPPLY_ENDED;
}

bool model_source_read(ModelFile *file, const char *argument, Error *error)
{
    return read_last(file, argument, false, error);
}

bool model_source_shelve(ModelFile *file, const char *argument, Error *error)
{
    return read_last(file, argument, true, error);
}
