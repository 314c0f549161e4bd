/* Each parameter named on the command line is declared. Prints the format that a model of them would have. */
#include <stdio.h>

#include "driver/provenance.h"
#include "table/model_file.h"

int main(int argc, char **argv)
{
    SCOPED(table_free) Table table = {0};
    int status = 0;
    for (int i = 1; i < argc; i++) {
        table_put_text(&table, argv[i], "");
        if (!provenance_parameter(argv[i])) {
            fprintf(stderr, "\"%s\" is not declared\n", argv[i]);
            status = 1;
        }
    }
    printf("%d\n", model_format_of(&table, provenance_parameter));
    return status;
}
