# prml-fit mixture. Constants are scikit-learn 1.2's, from GaussianMixture(reg_covar=0, tol=1e-14).
load helpers
load mixture

@test "each build of the kernel equals the formulas" {
    "$BUILD/tests/property/mixture_sweep"
}

@test "the same EM fits a mixture of Poissons, and the Gaussian's sweep equals its plain E step" {
    "$BUILD/tests/property/mixture_components"
}

@test "Old Faithful reaches its optimum, with components in the order of their means" {
    prml-fit mixture -k 2 "$DATA/faithful.csv" >m 2>warnings
    [[ ! -s warnings ]]
    near "$(value m log_likelihood) $(value m converged) $(value m n)" "-1130.26396018 1 272" 1e-8
    near "$(values m proportion) $(values m mean)" "0.35587286 0.64412714 2.0363885 54.478516 4.289662 79.968115" 1e-5
}

@test "each covariance form has its likelihood, BIC and AIC" {
    while read -r form expected; do
        prml-fit mixture -k 2 --covariance "$form" -o "$form" "$DATA/faithful.csv"
        near "$(value "$form" log_likelihood) $(value "$form" bic) $(value "$form" aic)" "$expected" 1e-8
    done <<EOF
full -1130.26396018 2322.19174310 2282.52792037
tied -1140.18675944 2325.21993540 2296.37351887
diagonal -1147.80635254 2346.06492367 2313.61270508
spherical -1709.52928218 3458.29917882 3433.05856435
EOF
    assert_equal "$(value tied covariance 1 eruptions waiting)" "$(value tied covariance 2 eruptions waiting)"
    assert_equal "$(value diagonal covariance 2 eruptions waiting)" 0
    assert_equal "$(value spherical covariance 1 eruptions eruptions)" "$(value spherical covariance 1 waiting waiting)"
}

@test "iris reaches its optimum from any seed, and does not collapse on rounded values" {
    for seed in 0 1 2 3 4; do
        prml-fit mixture -k 3 --restarts 30 --seed $seed -X Species "$DATA/iris.csv" >m
        near "$(value m log_likelihood)" -180.1855 1e-6
    done
}

@test "the defaults go on where components overlap" {
    { echo x && normals 1 1000 0 | awk '{ printf "%.6f\n", $1 + 2 * (NR > 800) }'; } | prml-fit mixture -k 2 >m
    near "$(value m log_likelihood) $(value m converged)" "-1635.39261 1" 2e-6
}

@test "the likelihood never falls, and is that of the parameters written" {
    for form in full tied diagonal spherical; do
        for limit in 1 2 3 4 5 6 7 8; do
            prml-fit mixture -q -k 3 --restarts 1 --covariance $form --max-iter $limit --tolerance 0 "$DATA/faithful.csv" >m
            assert_equal "$(value m iterations),$(value m converged)" $limit,0
            value m log_likelihood
        done >rising
        sort -cg rising
        near "$(prml-fit --predict m "$DATA/faithful.csv" | column log_density | awk '{ s += $1 } END { printf "%.12f", s }')" \
            "$(value m log_likelihood)"
    done
}

@test "one step from --init is the textbook's" {
    faithful_start >start
    warns 'not converged' prml-fit mixture --init start --max-iter 1 "$DATA/faithful.csv" >m
    near "$(value m log_likelihood) $(value m proportion 1) $(value m mean 1 waiting)" "-1175.76106455 0.35337770319 55.3702896469"
    near "$(values m covariance)" "0.253238797844 2.43422690758 54.8243069903 0.310979028602 2.39056302504 51.0655385606"
    prml-fit mixture -q --init start --max-iter 1 --covariance tied -x waiting,eruptions "$DATA/faithful.csv" >m
    near "$(value m covariance 2 waiting eruptions) $(value m log_likelihood)" "2.40599286756 -1178.37805851"
}

@test "K = 1 equals prml-fit gaussian, narrow or wide" {
    # shellcheck disable=SC2046
    normals 7777 300 $(seq 45) >wide.csv
    for input in "$DATA/faithful.csv" wide.csv; do
        for form in full diagonal spherical; do
            prml-fit gaussian -q --covariance $form "$input" >g
            prml-fit mixture -q -k 1 --covariance $form "$input" >m
            for parameter in mean covariance log_likelihood; do
                near "$(values m $parameter)" "$(values g $parameter)" 1e-12
            done
        done
    done
}

@test "BIC finds three clusters, also beside an outlier, and two in rounded data" {
    clusters 100 >c.csv
    prml-fit mixture -k 1-8 c.csv >m
    prml-fit mixture -k 3 c.csv | cmp - <(grep -v ^candidate_bic, m)
    echo 500,-300 >>c.csv
    warns 'component 4 is at the variance floor' prml-fit mixture -k 1-6 c.csv >m
    near "$(values m proportion)" "0.3322 0.3322 0.3322 0.0033" 1e-4
    prml-fit mixture -k 1-8 -x waiting "$DATA/faithful.csv" >m
    assert_equal "$(grep -c ^proportion m)" 2
}

@test "30 copies of one value give a finite model and a warning that names the component" {
    { echo x && seq 100 && copies 30 20.5; } >d.csv
    warns 'component 1 is at the variance floor' prml-fit mixture -k 2 d.csv >m
    near "$(value m mean 1 x) $(value m proportion 1)" "20.5 $(calc 30/130)" 1e-4
    prml-fit gaussian d.csv >g
    near "$(calc "1e10 * $(value m covariance 1 x x)")" "$(value g covariance '' x x)"
    [[ $(value m log_likelihood) =~ ^-?[0-9] ]]
}

@test "constant and dependent columns, and fewer rows than columns, give models that predict" {
    awk -F, '{ print $0 "," (NR > 1 ? 7 "," $1 + $2 : "seven,sum") }' "$DATA/faithful.csv" >d.csv
    warns 'variance floor' prml-fit mixture -k 2 d.csv >m
    near "$(values m proportion)" "0.35587 0.64413" 1e-3
    # shellcheck disable=SC2046
    normals 4242 20 $(seq 50) >wide.csv
    prml-fit mixture -q -k 2 wide.csv >m
    assert_equal "$(prml-fit --predict m --bare wide.csv | grep -c '^[12],')" 20
}

@test "scaling the data scales the variances, and adding 1e9 moves only the means" {
    { faithful 1 0 && copies 80 6,30; } >d.csv
    prml-fit mixture -q -k 3 d.csv >m
    { faithful 1e-5 0 && copies 80 6e-5,30e-5; } | prml-fit mixture -q -k 3 >small
    near "$(paste <(values small covariance) <(values m covariance) | awk '$2 > 1e-20 { print 1e10 * $1 / $2 }')" "1 1 1 1 1 1 1 1"
    { faithful 1 1e9 && copies 80 1000000006,1000000030; } | prml-fit mixture -q -k 3 >far
    near "$(values far mean | awk '{ printf "%.8f\n", $1 - 1e9 }')" "$(values m mean)" 1e-6
    near "$(values far covariance) $(values far proportion)" "$(values m covariance) $(values m proportion)" 1e-6
}

@test "a start far from the data loses no digits, and a component without rows is named" {
    faithful_start >start
    faithful 1 1e8 >far.csv
    warns 'component 1 has no rows' prml-fit mixture --init start --max-iter 1 far.csv >m
    prml-fit gaussian far.csv >g
    near "$(values m covariance | tail -n 3)" "$(values g covariance)"
}

@test "fewer distinct rows than K is refused" {
    { echo x && copies 30 5 6 7; } >d.csv
    refuses 1 'fewer distinct rows \(3\) than components \(4\)' prml-fit mixture -k 4 d.csv
    warns 'only up to 3' prml-fit mixture -k 1-5 d.csv >m
    near "$(values m mean)" "5 6 7"
    { echo x && copies 20000 5 && csv 6 7; } | prml-fit mixture -q -k 3 >m
    near "$(values m mean)" "5 6 7"
}

@test "a fixed component comes back unchanged, and --init keeps its numbers" {
    faithful_start | sed 's/^mean,1/mean,3/; s/^mean,2/mean,1/; s/^mean,3/mean,2/' >start
    for form in full tied diagonal spherical; do
        prml-fit mixture --init start --fix 2 --covariance $form "$DATA/faithful.csv" >m
        assert_equal "$(grep -E '^(mean|covariance),2' m | cut -d, -f5 | xargs)" "2 60 1 0 100"
        near "$(value m mean 1 waiting)" 80 0.02
    done
    prml-fit mixture --init start --fix 1-2 "$DATA/faithful.csv" >m
    near "$(value m aic)" "$(calc "2 - 2 * $(value m log_likelihood)")"
}

@test "weight k is k copies" {
    awk -F, 'NR == 1 { print $0 ",w"; next } { print $0 "," NR % 4 }' "$DATA/faithful.csv" >w.csv
    awk -F, 'NR == 1 { print; next } { for (i = 0; i < NR % 4; i++) print }' "$DATA/faithful.csv" >copies.csv
    prml-fit mixture -k 3 -w w w.csv >a
    prml-fit mixture -k 3 copies.csv >b
    same_model a b
}

@test "each group has its own K" {
    { echo x,g && normals 555 200 0 | sed 's/$/,a/' && { normals 666 100 0 && normals 777 100 9; } | sed 's/$/,b/'; } >d.csv
    prml-fit mixture -k 1-3 -g g d.csv >m
    assert_equal "$(grep ^proportion m | cut -d, -f2,6 | xargs)" "1,a 1,b 2,b"
    prml-fit --predict m d.csv >p
    assert_equal "$(sed -n 2p p | cut -d, -f3-5)" 1,1,0
}

# bats test_tags=threads
@test "sorted rows give the same bytes whatever the threads, the memory or the pipe" {
    { clusters 12000 && normals 44444 5 300 300; } | awk '{ print $0 "," (NR > 1 ? NR % 3 + 1 "," NR % 2 : "w,g") }' >d.csv
    for options in "-x x,y" "-w w -g g -q"; do
        read -ra fit <<<"prml-fit mixture -k 4 --restarts 3 $options"
        "${fit[@]}" -j 1 d.csv >m
        "${fit[@]}" -j 4 --memory 1K d.csv | cmp - m
        cat <d.csv | "${fit[@]}" -j 3 --memory 300K | cmp - m
    done
    near "$(values m mean | sed -n 1,8p)" "0 0 10 0 20 10 300 300" 0.05
}

@test "spooled rows stay out of memory, also those of many groups" {
    need_plain_build
    awk 'BEGIN { print "a,b,c,d,g"; for (i = 0; i < 1500000; i++) print i % 7 "," i % 11 "," i % 13 "," i % 17 "," int(i / 3000) }' >d.csv
    for options in "-X g" "-g g"; do
        # shellcheck disable=SC2086
        command time -f %M -o peak prml-fit mixture -k 1 -j 2 --memory 1M $options d.csv >m
        (($(cat peak) < 30000))
    done
}

@test "a missing or full TMPDIR is a clear error" {
    clusters 2000 >d.csv
    TMPDIR=$PWD/absent refuses 1 'temporary file in .*absent.*set TMPDIR' prml-fit mixture -k 3 --memory 1K d.csv
    refuses 1 'cannot write a temporary file.*set TMPDIR' bash -c 'ulimit -f 16 && exec prml-fit mixture -k 3 --memory 1K d.csv'
}

@test "an interrupted run shows its progress and leaves no file behind" {
    mkdir spool
    clusters 4000 >d.csv
    mkfifo messages
    TMPDIR=$PWD/spool prml-fit mixture -k 3 --memory 1K --tolerance 0 --max-iter 100000000 --progress -o spool/m d.csv 2>messages 3>&- &
    { grep -Eqm 1 'iteration [0-9]+, log likelihood -[0-9]' && kill -KILL $!; } <messages
    wait $! || (($? == 137))
    assert_equal "$(ls -A spool)" ""
}

@test "options that do not go together are refused" {
    faithful_start >start
    cp "$DATA/faithful.csv" d.csv
    refuses 2 'with -k' prml-fit mixture d.csv
    refuses 2 'with --init' prml-fit mixture -k 2 --fix 1 d.csv
    refuses 2 'restarts' prml-fit mixture --init start --restarts 5 d.csv
    refuses 2 'one pass' prml-fit mixture -k 2 --every 10 d.csv
    refuses 2 'init MODEL --partial' prml-fit mixture -k 2 --partial d.csv
    refuses 1 'has 2 components' prml-fit mixture -k 3 --init start d.csv
    refuses 1 'fix names "3"' prml-fit mixture --init start --fix 3 d.csv
    refuses 1 'are not the data' prml-fit mixture --init start -x waiting d.csv
    refuses 1 'overflow' prml-fit mixture -k 2 <<<$'x\n1\n2\n1e200'
}

# split_rows FILE: into shards of no rows, one row, and the rest in two.
split_rows() {
    sed -n 1p "$1" >shard0.csv
    sed -n '1p;2p' "$1" >shard1.csv
    sed -n '1p;3,100p' "$1" >shard2.csv
    sed -n '1p;101,$p' "$1" >shard3.csv
}

@test "shards merge into one exact EM step" {
    for by in 0 100000000; do
        faithful_start $by >start
        faithful 1 $by >d.csv
        split_rows d.csv
        for options in "--covariance "{full,tied,diagonal,spherical} "--fix 2" "--fix 1 --covariance tied"; do
            read -ra fit <<<"prml-fit mixture -q --init start $options"
            "${fit[@]}" --max-iter 1 d.csv >whole
            for i in 0 1 2 3; do "${fit[@]}" --partial shard$i.csv >part$i; done
            prml-merge --partial part1 part2 | prml-merge -q part0 - part3 >merged
            same_parameters merged whole 1e-12
            near "$(value merged log_likelihood) $(value merged shards)" "-1476.4877618 4" 1e-8
        done
    done
}

@test "a merge takes the floor from all rows" {
    { echo x && seq 100 && copies 30 500; } >d.csv
    model mixture proportion,{1,2},,,0.5 mean,1,x,,50 mean,2,x,,500 covariance,,x,x,100 >start
    split_rows d.csv
    for shard in shard?.csv; do prml-fit mixture --init start --partial "$shard"; done >parts
    warns 'component 2 is at the variance floor' prml-merge parts >merged
    prml-fit gaussian d.csv >g
    near "$(calc "1e10 * $(value merged covariance 2 x x)")" "$(value g covariance '' x x)"
}

@test "a loop of merges converges where one run does" {
    split_rows "$DATA/faithful.csv"
    prml-fit mixture -k 2 shard2.csv >m
    for step in $(seq 30); do
        for shard in shard?.csv; do prml-fit mixture --init m --partial "$shard"; done | prml-merge -q -o m
        [[ $(value m converged) == 0 ]] || break
    done
    near "$(value m log_likelihood) $(value m iterations) $(value m converged)" "-1130.26396018 $step 1" 1e-8
    refuses 1 'one EM step at a time' prml-merge m m
}

@test "the default starts find small clusters far from a large one" {
    { echo x,y && normals 11111 5000 0 0 && normals 22222 10 12 0 && normals 33333 10 0 12 && normals 44444 10 -12 -12; } >d.csv
    for seed in 1 2 3; do
        prml-fit mixture -q -k 4 --seed $seed d.csv >m
        near "$(values m proportion | sort -g | awk '{ print $1 * 5030 }')" "10 10 10 5000" 1e-3
    done
}
