/* Model files: read, loaded, predicted with, drawn from and merged. */
#include "uses.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(memory_file_close) MemoryFile file = memory_file((Text){(const char *)data, size});
    use_model(file.path);
    return 0;
}
