#include "io/signature.h"

#include "io/record.h"

#define WORKBOOK \
    "this is a workbook (xlsx or xls) or a zip archive; save the sheet as CSV, or pipe in unzip -p FILE"
#define UTF16                                                                                                \
    "this is UTF-16 or binary data; convert text with iconv -f UTF-16 -t UTF-8, and unpack any compression " \
    "but gzip"
#define COMPRESSED(program) "this is compressed by " program "; pipe it in with " program " -dc FILE"

/* In `start`, a question mark is any byte. Each has enough bytes that no header could be taken for it. */
static const struct {
    const char *start, *refusal;
} signatures[] = {
    {"PK\3\4", WORKBOOK},
    {"\xD0\xCF\x11\xE0", WORKBOOK},
    {"\xFF\xFE", UTF16},
    {"\xFE\xFF", UTF16},
    {"\x28\xB5\x2F\xFD", COMPRESSED("zstd")},
    {"?*M\x18", COMPRESSED("zstd")}, /* a skippable frame, as pzstd writes first */
    {"\xFD"
     "7zXZ",
     COMPRESSED("xz")},
    {"BZh?1AY&SY", COMPRESSED("bzip2")},
    {"BZh?\x17rE8P", COMPRESSED("bzip2")}, /* of no bytes */
    {"\x04\"M\x18", COMPRESSED("lz4")},
    {"PAR1\x15",
     "this is Parquet; pipe it in as CSV with duckdb -csv -nullvalue '' -c \"from read_parquet('FILE')\""},
};

static bool starts_like(Text text, const char *start)
{
    for (size_t i = 0; start[i]; i++)
        if (i == text.length || (start[i] != '?' && start[i] != text.bytes[i]))
            return false;
    return true;
}

const char *signature_refusal(Text first_line)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (starts_like(first_line, signatures[i].start))
            return signatures[i].refusal;
    return memchr(first_line.bytes, 0, first_line.length) ? UTF16 : NULL;
}

const char *signature_of_json(Text first_record)
{
    const Text text = text_trim(record_take(&first_record));
    if (starts_like(text, "{\"") || starts_like(text, "{ \""))
        return "this is JSON lines; pipe it in as CSV with mlr --ijsonl --ocsv unsparsify FILE";
    if (starts_like(text, "[{\"") || starts_like(text, "[{ ") || text_equal(text, text_of("[")) ||
        text_equal(text, text_of("{")))
        return "this is JSON; pipe it in as CSV with mlr --ijson --ocsv unsparsify FILE";
    return NULL;
}
