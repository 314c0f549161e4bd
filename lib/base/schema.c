#include "base/schema.h"

void schema_free(Schema *schema)
{
    names_free(&schema->numeric);
    names_free(&schema->text);
    names_free(&schema->targets);
    names_free(&schema->trials);
    free(schema->success);
    *schema = (Schema){0};
}
