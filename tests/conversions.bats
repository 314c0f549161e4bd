load helpers

@test "the scanners, the grid and the stream agree with libcsv on random CSV" {
    "$BUILD/tests/property/csv"
}

@test "numbers are read as strtod reads them, and written in the shortest exact form" {
    "$BUILD/tests/property/numbers"
}
