# Histograms, kernel densities and nearest neighbours. Figures marked R are from R 4.5.3, for faithful.csv.
load helpers

faithful() { prml-fit "$@" "$DATA/faithful.csv"; }

# at MODEL HEADER ROW...: the log densities.
at() {
    csv "${@:2}" | prml-fit --predict "$1" --bare | sed 1d
}

# written FAMILY ROW...: a model.
written() {
    csv parameter,component,row,column,value format,,,,1 "family,$1,,," "${@:2}" end,,,,
}

@test "the k-d tree finds the neighbours and sums of a scan" {
    "$BUILD/tests/property/neighbours"
}

@test "a binned kernel density and its tails are those of the exact sum" {
    "$BUILD/tests/property/kernel_line"
}

@test "a histogram has the bins of R's hist" {
    faithful histogram -x eruptions >model
    near "$(all model bin_lower) $(value model bin_upper 8)" '1.5 2 2.5 3 3.5 4 4.5 5 5.5' 0
    near "$(all model bin_count)" '55 37 5 9 34 75 54 3'
    # R: hist(waiting, seq(43, 96, length = 5))
    faithful histogram -x waiting --bins 4 >model
    near "$(all model bin_count)" '63 40 110 59'
}

@test "--range alone gives Sturges' number of bins in one pass" {
    faithful histogram -x waiting --range 40,100 >model
    # R: hist(waiting, seq(40, 100, length = 11)), and sum(counts * log(density))
    near "$(all model bin_count)" '9 28 33 24 13 36 70 44 14 1'
    near "$(value model log_likelihood) $(value model parameters)" '-1044.20511184 9'
    head -n 11 "$DATA/faithful.csv" | prml-fit histogram -x waiting --range 40,100 --partial >first
    sed 2,11d "$DATA/faithful.csv" | prml-fit histogram -x waiting --range 40,100 >second
    prml-merge first second >merged
    same_model merged model
    faithful histogram -x waiting --range 40,100 --every 100 >snapshots
    near "$(all snapshots bins)" '8 9 10'
}

@test "a bin owns its upper edge, even one that is no double" {
    seq -f %.1f 0 0.1 0.7 | prml-fit histogram --bins 7 --range 0,0.7 >model
    near "$(all model bin_count)" '2 1 1 1 1 1 1'
    csv x 0 0.3 0.3 0.7 | prml-fit histogram --bins 7 >model
    near "$(at model x 0 0.3 0.7)" "$(calc 'log(2.5)') $(calc 'log(5)') $(calc 'log(2.5)')"
    assert_equal "$(at model x -0.01 0.2 0.31 0.71 | sort -u)" -inf
}

@test "rows outside --range are counted, with a warning" {
    csv x -1 1 2 3 9 >data.csv
    warns 'leaves out 2 of 5 rows' prml-fit histogram --bins 2 --range 0,4 data.csv >model
    near "$(value model outside) $(all model bin_density)" "2 $(calc 1/3) $(calc 1/6)"
    prml-fit gaussian data.csv >gaussian.model
    warns 'no density to the rows outside' prml-compare model gaussian.model >table
    refuses 1 'no row lies within --range' prml-fit histogram --range 20,30 data.csv
}

@test "a histogram says what it cannot do" {
    refuses 2 'one variable.*-x' faithful histogram
    refuses 2 'one variable.*-x' faithful histogram --range 0,1
    refuses 2 'give --range' faithful histogram -x waiting --partial
    refuses 2 'give --range' faithful histogram -x waiting --every 5
    refuses 2 'limit of 1,000,000' faithful histogram -x waiting --bins 1e7
    refuses 1 'every row is 5.*--range' prml-fit histogram <(csv x 5 5)
    refuses 1 'cannot tell the edges' prml-fit histogram --bins 9 <(csv x 1 1.0000000000000002)
}

@test "a histogram can be written by hand, with unequal bins" {
    written histogram bin_lower,a,,,0 bin_upper,a,,,1 bin_count,a,,,1 bin_lower,b,,,1 bin_upper,b,,,7 bin_count,b,,,3 >model
    near "$(at model height 0.5 4)" "$(calc 'log(1/4)') $(calc 'log(1/8)')"
    refuses 1 'does not begin where' prml-show <(sed 's/^bin_lower,b,,,1/bin_lower,b,,,2/' model)
    refuses 1 'no finite width' prml-show <(sed 's/^bin_upper,b,,,7/bin_upper,b,,,1/' model)
    refuses 1 'must be 0 or more' prml-show <(sed 's/^bin_count,b,,,3/bin_count,b,,,-3/' model)
    refuses 1 'counts sum to 0' prml-show <(sed '/^bin_count/s/.$/0/' model)
    refuses 1 'lacks the row "bin_count,b' prml-show <(grep -v ^bin_count,b model)
    faithful histogram -x eruptions >model
    refuses 1 'density of bin 1 is not' prml-show <(sed 's/^bin_count,1,,,55/bin_count,1,,,5/' model)
    refuses 1 '"bins" is 8' prml-show <(grep -v '^bin_[a-z]*,8,' model)
}

@test "a kernel density of one variable has R's bandwidth and values" {
    faithful kernel -x eruptions >model
    # R: bw.nrd0, and log(mean(dnorm(x, eruptions, bw)))
    near "$(value model bandwidth '' eruptions)" 0.334777034464
    near "$(at model eruptions 0 2 3.1 4.4 7)" '-15.661403679353 -1.074289837224 -2.673833432428 -0.726973661417 -20.67317602252' 1e-6
}

@test "bandwidths of degenerate data are R's, or are refused" {
    # R: bw.nrd0 of each
    warns 'constant' prml-fit kernel <(csv x 5 5 5) >model
    near "$(all model bandwidth)" 3.612337027921
    warns 'constant' prml-fit kernel <(csv x 0 0) >model
    near "$(all model bandwidth)" 0.783495506967
    near "$(csv x 1 1 1 1 1 9 | prml-fit kernel | all - bandwidth)" 2.054123831292
    near "$(csv x 1 2 3 4 1e300 | prml-fit kernel | all - bandwidth)" "$(calc '0.9 * 2 / 1.34 * 5 ^ -0.2')"
    refuses 1 'two rows or more.*--bandwidth' prml-fit kernel <(csv x 5)
    refuses 1 '"x" is constant.*-X' prml-fit kernel <(csv x,y 1,2 1,3)
    refuses 1 'every row is the same' prml-fit kernel --bandwidth cv <(csv x 5 5)
    refuses 1 'too far from the others' prml-fit kernel --bandwidth cv <(csv x 1 2 3 4 1e300)
    refuses 2 'above 0' faithful kernel --bandwidth 1,0
    refuses 2 '3 numbers for 2 variables' faithful kernel --bandwidth 1,2,3
}

@test "a kernel density of several variables has Scott's bandwidths" {
    faithful kernel >model
    # R: sd * 272^(-1/6), and the log of the mean product of dnorm
    near "$(all model bandwidth)" '0.448399836248 5.340930057006'
    near "$(at model eruptions,waiting 2,55 3.5,70 8,20)" '-4.29786027871 -5.26803622724 -83.5749955948' 1e-6
}

@test "--bandwidth cv maximises the likelihood that leaves out a row and its ties" {
    # SciPy's minimize_scalar, on the exact sums
    faithful kernel -x eruptions --bandwidth cv >model
    near "$(all model bandwidth)" 0.15097742 1e-4
    near "$(value model cv_log_likelihood)" -286.2575661 1e-7
    near "$(faithful kernel -x waiting --bandwidth cv | all - bandwidth)" 4.29405789 1e-3
    near "$(faithful kernel --bandwidth cv | all - bandwidth)" '0.18288294 2.17833487' 1e-3
    warns 'times the bandwidth of the rule' prml-fit kernel --bandwidth cv <(seq 20 && echo 1e9) >model
}

@test "a kernel's log density is finite everywhere" {
    csv x 0 1e12 | prml-fit kernel --bandwidth 0.001 >model
    near "$(at model x 1e12 1 -1e300)" \
        "$(calc 'log(500 / sqrt(2 * pi))') $(calc 'log(500 / sqrt(2 * pi)) - 5e5') -1.7976931348623157e308"
    csv x,y 0,0 | prml-fit kernel --bandwidth 1 >model
    near "$(at model x,y 3e4,4e4 1e300,0)" "$(calc '-1.25e9 - log(2 * pi)') -1.7976931348623157e308" 1e-14
}

@test "timestamps have the density of the same rows near 0" {
    prml-sample -n 3000 --seed 1 gaussian:mean=0:variance=1e4 | awk 'NR > 1 { print int($1) }' >near.csv
    awk '{ printf "%.0f\n", $1 + 2 ^ 52 + 1000 }' near.csv >far.csv
    for place in near far; do
        prml-fit kernel --bandwidth 100 $place.csv >model
        prml-fit --predict model --bare $place.csv >$place.out
    done
    same_table near.out far.out 1e-7
}

@test "a binned model does not grow with its rows" {
    prml-sample -n 100000 --seed 1 beta:a=1:b=1 | prml-fit kernel --bandwidth 0.75 >model
    assert_equal "$(value model points)" 32
}

@test "models that hold rows say that they do not merge" {
    refuses 2 'give --bandwidth' faithful kernel -x waiting --partial
    refuses 2 'give --bandwidth' faithful kernel -x waiting --every 5
    refuses 2 'holds its rows' faithful kernel --bandwidth 1 --partial
    refuses 2 'holds its rows' faithful kernel --bandwidth 1,2 --partial
    refuses 2 'holds its rows' faithful knn --partial
    faithful kernel --bandwidth 1 >model
    refuses 1 'holds its rows' prml-merge model model
}

@test "a damaged shard is refused" {
    faithful kernel -x waiting --bandwidth 30 --partial >shard
    refuses 1 'lacks its "stat_bin"' prml-merge <(grep -v ^stat_bin shard)
    refuses 1 'has no weight' prml-merge <(grep -v '^stat_bin,2,,weight' shard)
    refuses 1 'no rows could give' prml-merge <(sed '/,variance,/s/[^,]*$/-1/' shard)
}

@test "points can be written by hand" {
    written kernel bandwidth,,x,,2 point,1,x,,3 point,2,x,,-1 point_weight,1,,,3 point_weight,2,,,1 >model
    near "$(at model x 3)" "$(calc 'log((3 + exp(-2)) / 8 / sqrt(2 * pi))')"
    refuses 1 'must be above 0' prml-show <(sed 's/^bandwidth,,x,,2/bandwidth,,x,,0/' model)
    refuses 1 'weight of point 2' prml-show <(sed 's/^point_weight,2,,,1/point_weight,2,,,-1/' model)
    refuses 1 'lacks the row "point_weight,2' prml-show <(grep -v ^point_weight,2 model)
    refuses 1 'no numbered "point" rows' prml-show <(grep -v ^point model)
    written knn neighbours,,,,2 point,1,,,0 point,2,,,1 point,3,,,5 >model
    near "$(at model depth 4)" "$(calc 'log(2 / 3 / 6)')"
    refuses 1 'points weigh only 3' prml-show <(sed 's/^neighbours,,,,2/neighbours,,,,4/' model)
    faithful knn >model
    refuses 1 'lacks the row "point,7,waiting' prml-show <(grep -v ^point,7,waiting model)
    refuses 1 '"points" is 256' prml-show <(grep -v '^point[a-z_]*,7,' model)
}

@test "knn is K/NV" {
    # R: log(K / 272 / V), for the sphere that reaches the Kth of the sorted distances
    faithful knn -k 10 >model
    near "$(at model eruptions,waiting 2,55 3.5,70 8,20)" '-4.46154301116 -4.7267059903 -11.0824783721'
    faithful knn -x eruptions >model
    assert_equal "$(value model neighbours)" 16
    near "$(at model eruptions 0 2 3.1 7)" '-4.11414718952 -0.530628251062 -2.79862189929 -4.31481788498'
}

@test "a knn sphere grows until light rows fill it" {
    csv x,y,z,w 1,0,0,0.5 0,2,0,0.5 0,0,3,0.5 4,0,0,0.5 9,9,9,1.9 8,8,8,1.9 | prml-fit knn -k 2 -w w >model
    near "$(at model x,y,z 0,0,0)" "$(calc 'log(2 / 5.8 / (4 / 3 * pi * 64))')"
}

@test "knn says what it cannot do" {
    refuses 1 'n is 272; give a smaller -k' faithful knn -k 273
    warns 'infinite' prml-fit knn -k 2 <(csv x 1 1 4) >model
    assert_equal "$(warns infinite at model x 1)" inf
    refuses 1 'does not integrate to 1' prml-sample model
}

stored_fits() {
    csv 'histogram -x x1' 'kernel -x x1' 'kernel -x x1 --bandwidth cv' 'kernel -x x1,x2' 'knn -x x1,x2' 'knn -x x1'
}

@test "weight k equals k copies in the rules too" {
    prml-sample -n 150 --seed 1 gaussian:mean=1,2:covariance=4,2,2,3 >data.csv
    awk '{ print $0 "," (NR == 1 ? "weight" : NR % 4) }' data.csv >weighted.csv
    awk '{ for (i = 0; i < (NR == 1 ? 1 : NR % 4); i++) print }' data.csv >copied.csv
    while read -ra fit; do
        prml-fit "${fit[@]}" -w weight weighted.csv >weighted.model
        prml-fit "${fit[@]}" copied.csv >copied.model
        same_model weighted.model copied.model
    done < <(stored_fits)
}

# bats test_tags=threads
@test "stored rows give the same bytes for any -j and --memory" {
    prml-sample -n 20000 --seed 1 gaussian:mean=1,2:covariance=4,2,2,3 >data.csv
    head -n 300 data.csv >few.csv
    while read -ra fit; do
        prml-fit "${fit[@]}" -j 1 data.csv >model
        prml-fit "${fit[@]}" -j 3 --memory 1K data.csv | cmp - model
        prml-fit --predict model -j 3 few.csv | cmp - <(prml-fit --predict model -j 1 few.csv)
    done < <(stored_fits)
}

@test "draws of several variables have the rows' covariance plus the kernel's" {
    csv x,y -1,-2 1,2 | prml-fit kernel --bandwidth 1,0.5 | prml-sample -n 40000 --seed 1 | prml-fit gaussian >model
    near "$(all model covariance)" '2 2 4.25' 0.03
}

@test "prml-show leaves out the points" {
    for family in kernel knn; do
        faithful $family | prml-show >page
        has_line '^points  *256$' <page
        (($(wc -l <page) < 12))
    done
}

@test "prml-compare weighs a histogram, and says why not the others" {
    faithful histogram -x waiting --range 40,100 >histogram.model
    faithful gaussian -x waiting >gaussian.model
    near "$(prml-compare histogram.model gaussian.model | column bic | sed 1q)" "$(calc '2 * 1044.20511184 + 9 * log(272)')"
    for family in kernel knn; do
        faithful $family -x waiting >model
        warns 'is made of its own rows' prml-compare model gaussian.model >table
    done
}

@test "each family has a picture" {
    csv x 1 2 2 4 | prml-fit histogram --bins 2 --range 0,4 >model
    prml-plot -T gnuplot --no-data model >script
    has_line -x '2 0.375' <script
    has_line -x '2 0.125' <script
    for fit in 'kernel -x waiting' kernel 'knn -x waiting -k 3' knn; do
        read -ra words <<<"$fit"
        faithful -q "${words[@]}" >model
        prml-plot -q -T svg model "$DATA/faithful.csv" | has_line "${words[0]}"
    done
}
