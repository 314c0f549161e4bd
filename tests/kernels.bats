load helpers

@test "Cholesky's method recovers a known factor at every size, and drops repeated columns" {
    "$BUILD/tests/property/cholesky"
}

@test "each build of the centring kernels equals the plain loop" {
    "$BUILD/tests/property/centring"
}
