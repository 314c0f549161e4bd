# waves ROWS COLUMNS: columns of whole-number arithmetic, the same in any awk or R, and a target of the first three.
waves() {
    awk -v rows="$1" -v columns="$2" 'BEGIN {
        for (j = 1; j <= columns; j++) printf "x%d,", j
        print "y"
        for (i = 1; i <= rows; i++) {
            for (j = 1; j <= columns; j++) {
                x[j] = (i * i * 7 + j * j * 13 + i * j * 31 + i * j * j * 3) % 101 / 50 - 1 + i * j % 17 / 16
                printf "%.10g,", x[j]
            }
            printf "%.10g\n", 3 * x[1] - 2 * x[2] + x[3] + i * i * 5 % 23 / 8
        }
    }'
}
