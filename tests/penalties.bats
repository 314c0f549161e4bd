#!/usr/bin/env bats
load helpers
load waves

# problem 3 ROWS COLUMNS: correlated columns in mixed units, and a target last.
problem() {
    awk -v seed="$1" -v rows="$2" -v columns="$3" 'BEGIN {
        srand(seed)
        for (j = 1; j <= columns; j++) printf "x%d,", j
        print "y"
        for (i = 0; i < rows; i++) {
            shared = rand(); y = rand()
            for (j = 1; j <= columns; j++) { x = 3 * shared + rand(); printf "%.6g,", x * 10 ^ (j % 3 - 1); if (j <= 3) y += j * x }
            print y
        }
    }'
}

# optimal MODEL DATA RIDGE STRENGTH POWER: the error's gradient balances the penalty's (sub)gradient.
optimal() {
    awk -F, -v ridge="$3" -v strength="$4" -v power="$5" '
        function abs(x) { return x < 0 ? -x : x }
        NR == FNR { if ($1 == "coefficient") w[count++] = $5; next }
        FNR > 1 {
            residual = $NF - w[0]
            for (j = 1; j < NF; j++) residual -= w[j] * $j
            for (j = 0; j < NF; j++) { x = j ? $j : 1; pull[j] += residual * x; size[j] += abs($NF * x) }
        }
        END {
            if (count != NF || abs(pull[0]) > 1e-10 * size[0]) exit 1
            for (j = 1; j < count; j++) {
                if (w[j] == 0) gap = power < 1 ? 0 : abs(pull[j]) - (power == 1 ? strength / 2 : 0)
                else gap = abs(pull[j] - ridge * w[j] - strength / 2 * power * abs(w[j]) ^ power / w[j])
                if (gap > 1e-10 * size[j]) { print "term " j " is off by " gap; exit 1 }
            }
        }' "$1" "$2"
}

@test "every penalty meets its optimality conditions on seeded problems, wide ones too" {
    for shape in '1 60 8' '2 12 30' '3 25 25' '4 5 40'; do
        read -ra words <<<"$shape"
        problem "${words[@]}" >d
        for strength in 0.001 0.5 20; do
            prml-fit linear -y y --ridge $strength d >m
            optimal m d $strength 0 1
            prml-fit linear -y y --lasso $strength d >m
            optimal m d 0 $strength 1
            prml-fit linear -y y --lasso $strength --ridge 2 d >m
            optimal m d 2 $strength 1
            for power in 0.5 1.5 4; do
                prml-fit linear -y y --bridge $strength --power $power d >m
                optimal m d 0 $strength $power
                assert_equal "$(value m converged)" 1
            done
        done
    done
}

@test "ridge, lasso and the elastic net match scikit-learn 1.2 on the diabetes data" {
    need_reference
    prml-fit linear -y Y --ridge 1 "$REFERENCE/classic/diabetes.csv" >m # Ridge(1)
    near "$(all m coefficient)" "-316.077118604289 -0.032852396855 -22.60704543228 5.640405234366 1.118997570049
        -0.91467348427 0.584909825288 0.177885238379 6.250441778662 63.179080873617 0.2877669029"
    prml-fit linear -y Y --lasso 1000 "$REFERENCE/classic/diabetes.csv" >m # Lasso(1000 / 2 / 442)
    near "$(all m coefficient)" "-188.01644460184284 -0.016390270936 -16.823675591068 5.875753758951 1.090537531216
        0.29754099334 -0.446727786349 -1.334297120891 0 29.881831204858 0.33405197871"
    prml-fit linear -y Y --lasso 1000 --ridge 30 "$REFERENCE/classic/diabetes.csv" >m # ElasticNet(530 / 442, l1_ratio=500 / 530)
    near "$(all m coefficient)" "-123.35179359404398 -0.013420836118 -12.608626716843 6.065106976085 1.082144118225
        0.977842915298 -1.097638314707 -1.980115022986 0 8.733172227573 0.351411575107"
    run ! grep -q '^std_error' m
}

@test "the lasso of orthogonal columns is exact" {
    csv a,b,c,y 1,1,1,4 1,-1,-1,0 -1,1,-1,0 -1,-1,1,-4 | prml-fit linear -y y --lasso 4 >m
    assert_equal "$(all m coefficient | xargs)" "0 1.5 1.5 0"
}

@test "--penalize-intercept and --standardize change what is penalised" {
    csv x,y -2,1 0,2 2,6 >d # Σx² = 8, Σxy = 10, Σy = 9, the variance of x is 4
    prml-fit linear -y y --ridge 2 --penalize-intercept d >m
    near "$(all m coefficient)" "1.8 1"
    prml-fit linear -y y --ridge 3 --standardize d >m
    near "$(all m coefficient)" "3 0.5"
}

@test "under --standardize the lasso does not depend on units" {
    problem 7 40 6 >d
    awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $1 *= 1e-9; $2 *= 1e9 } { print }' d >rescaled
    for data in d rescaled; do
        prml-fit linear -y y --lasso 3 --standardize $data >m
        prml-fit --predict m --bare $data >$data.out
    done
    same_table d.out rescaled.out
}

@test "a cv penalty predicts new rows better than none, and is the fit at the lambda that it reports" {
    problem 11 1045 35 >all
    head -n 46 all >train
    { head -n 1 all && tail -n 1000 all; } >new
    error_of() { prml-fit --predict "$1" new | awk -F, 'NR > 1 { s += ($NF - $(NF - 1)) ^ 2 } END { print s / 1000 }'; }
    prml-fit linear -y y train >plain
    for penalty in ridge lasso; do
        prml-fit linear -y y --standardize --$penalty cv train >m
        assert_equal "$(calc "($(error_of m) < 0.8 * $(error_of plain))")" 1
        prml-fit linear -y y --standardize --$penalty "$(value m lambda)" train >fixed
        near "$(all m coefficient)" "$(all fixed coefficient)"
    done
}

@test "a penalty on raw powers far from 0 is refused where rounding would spoil it" {
    awk 'BEGIN { print "x,y,class"; for (i = 0; i <= 20; i++) print 1000000 + i "," (i - 10) ^ 3 "," (i * 7 % 20 < i) }' >d
    refuses 1 'lost in rounding.*--standardize' prml-fit linear -y y -x x --basis polynomial:5 --ridge 1 d
    refuses 1 'lost in rounding.*--standardize' prml-fit logistic -y class -x x --basis polynomial:5 --ridge 1 d
    prml-fit linear -y y -x x --basis polynomial:5 --ridge 1 --standardize d >m
    # With a free intercept the residuals sum to 0, and so do these targets.
    near "$(prml-fit --predict m --bare d | awk '{ s += $1 } END { print s }')" 0 1e-4
}

@test "--standardize refuses weights that count no more than one row" {
    csv x,y,w 1,1,0.25 2,3,0.25 3,2,0.25 4,5,0.25 >d
    refuses 1 'weights sum to 1; scale them' prml-fit linear -y y -w w --ridge 1 --standardize d
}

@test "the lasso's solver is exact on dependent, saturated and badly scaled problems" {
    "$BUILD/tests/property/lasso"
}

@test "the row space of wide data keeps the digits of every column" {
    "$BUILD/tests/property/row_space"
}

@test "a penalised fit's rank, residual deviation and intervals follow its effective degrees of freedom" {
    waves 60 40 >d
    prml-fit linear -y y --ridge 5 d >m # R 4.5: 1 + sum(d^2 / (d^2 + 5)) for the singular values d
    near "$(all m effective_dof) $(all m rank) $(all m residual_dof) $(all m residual_sd)" \
        "28.21549659479 28.21549659479 31.78450340521 0.8613156680651"
    near "$(prml-fit --predict m --interval 0.9 d | column sd | sed -n 1p)" 0.8613156680651
    prml-fit linear -y y --lasso 10 d >m # glmnet(lambda = 10 / 2 / 60, standardize = FALSE)
    near "$(all m coefficient | sed -n 1,4p) $(all m rank) $(all m residual_sd)" \
        "1.778104528213 2.814391536643 -1.735509227099 0.9553963035141 9 0.7836508227008"
    prml-fit linear -y y --lasso 1e6 d >m
    assert_equal "$(all m effective_dof) $(all m rank) $(all m residual_dof)" "1 1 59"
    waves 12 40 | prml-fit linear -y y --lasso 1e-6 >m
    assert_equal "$(all m rank)" 12
}

@test "the degrees of freedom count each penalty's curvature, and are the mean over the targets" {
    csv a,b,c,y,z 1,1,1,4,1 1,-1,-1,0,-1 -1,1,-1,0,-1 -1,-1,1,-4,1 >d # each column's squares sum to 4
    dof() { prml-fit linear -x a,b,c "$@" d | all - effective_dof; }
    near "$(dof -y y --ridge 4) $(dof -y y --ridge 4 --penalize-intercept) $(dof -y y --ridge 4 --no-intercept)" "2.5 2 1.5"
    near "$(dof -y y --lasso 4 --ridge 12) $(dof -y y --bridge 4 --power 2) $(dof -y y,z --lasso 4)" "1.5 2.5 2.5"
    # 4w + 2w³ = 8 for a and b, and the curvature is 6w².
    w=$(calc '(2 + sqrt(4 + 8 / 27)) ^ (1 / 3) - (sqrt(4 + 8 / 27) - 2) ^ (1 / 3)')
    near "$(dof -y y --bridge 1 --power 4)" "$(calc "2 + 2 * 4 / (4 + 6 * $w ^ 2)")"
    near "$(dof -y y --ridge 4 --lms --epochs 2)" 2.5
    assert_equal "$(dof -y y)" ""
}

@test "the degrees of freedom of a large factor's ridge are those of its levels' counts" {
    awk 'BEGIN { print "level,y"; for (i = 0; i < 900; i++) print "l" i % 300 "," i % 7 + i % 300 / 30 }' >d
    prml-fit linear -f 'y ~ level - 1' --ridge 2 d >m
    near "$(all m effective_dof)" "$(calc '300 * 3 / (3 + 2)')"
    prml-fit linear -f 'y ~ level - 1' --ridge cv d >m
    near "$(all m effective_dof)" "$(calc "300 * 3 / (3 + $(all m lambda))")"
}

# along MODEL PARAMETER L: the values at one point of the path.
along() {
    awk -F, -v p="$2" -v at="$3" '$1 == p && $4 "" == at { print $5 }' "$1"
}

@test "the cv curve has the mean and the standard error of the held-out errors, and the path the whole fits" {
    for columns in 3 40; do
        waves 5 $columns >d
        for penalty in ridge lasso; do
            # This seed gives each row a fold of its own.
            prml-fit linear -q -y y --$penalty cv --seed 3 d >m
            at=$(awk -F, '$1 == "cv_error" && $4 < 1 && !found++ { print $4 }' m)
            for line in 2 3 4 5 6; do
                sed ${line}d d | prml-fit linear -q -y y --$penalty "$(calc "$at * 4 / 5")" >rest
                prml-fit --predict rest d | awk -F, -v line=$line 'NR == line { printf "%.17g\n", ($NF - $(NF - 1)) ^ 2 }'
            done >errors
            near "$(along m cv_error "$at") $(along m cv_std_error "$at")" \
                "$(awk '{ s += $1; q += $1 ^ 2 } END { printf "%.17g %.17g", s / 5, sqrt((q / 5 - (s / 5) ^ 2) / 4) }' errors)"
            prml-fit linear -y y --$penalty "$at" d >fixed
            near "$(along m path "$at")" "$(all fixed coefficient | grep -vx 0)"
        done
    done
}

@test "cv takes the least error, and cv1se the largest penalty within a standard error of it" {
    waves 60 40 >d
    for penalty in --ridge --lasso '--power 1.5 --bridge'; do
        read -ra words <<<"$penalty"
        prml-fit linear -y y -x 1-8 "${words[@]}" cv d >best
        prml-fit linear -y y -x 1-8 "${words[@]}" cv1se d >cautious
        at=$(grep ^cv_error best | sort -s -t, -g -k5,5 | awk -F, 'NR == 1 { print $4 }')
        assert_equal "$(all best lambda)" "$at"
        limit=$(calc "$(along best cv_error "$at") + $(along best cv_std_error "$at")")
        assert_equal "$(all cautious lambda)" \
            "$(awk -F, -v limit="$limit" '$1 == "cv_error" && $5 <= limit && !found++ { print $4 }' best)"
        assert_equal "$(calc "($(all cautious lambda) > $at)")" 1
        grep -q '^option,cv1se,' cautious
    done
    prml-show best >shown
    run ! grep -Eq 'cv_|path' shown
}

@test "the cv grid reaches columns in any units, and a best value at its end is warned of" {
    awk 'BEGIN {
        print "x,z,y"
        for (i = 1; i <= 200; i++) { z = i * i % 97 / 97; print i * 37 % 1000 "," z "," 5 * z + i * i * i % 13 / 13 }
    }' >d
    prml-fit linear -y y --basis polynomial:3 --ridge cv d >m
    assert_equal "$(calc "($(all m r_squared) > 0.95)")" 1
    csv x,y 1,2 2,4 3,6 4,8 5,10 6,12 | warns 'the smallest tried' prml-fit linear -y y --ridge cv >m
    csv x,y 1,1 2,-1 3,-1 4,1.1 5,1 6,-1 7,-1 8,1 | warns 'the largest tried' prml-fit linear -y y --ridge cv >m
}

@test "the lasso finds the weights that are hidden where large ones cancel" {
    for columns in 20 40; do
        waves 60 $columns >d
        awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { for (j = 2; j < NF; j++) $j += 1e7 * $1 } 1' d >correlated
        # The columns span the same space, and the penalty is next to nothing.
        prml-fit linear -y y --lasso 1e-14 correlated >m
        near "$(all m r_squared) $(all m converged)" "$(prml-fit linear -y y d | all - r_squared) 1" 1e-7
    done
}

# bats test_tags=threads
@test "cv gives the same bytes on any number of threads" {
    waves 60 40 >d
    for penalty in ridge lasso; do
        prml-fit linear -y y --$penalty cv -j 1 d >one
        prml-fit linear -y y --$penalty cv -j 4 d | cmp - one
    done
}

@test "wide models merge up to 1,000 terms, and past that name --partial" {
    waves 40 110 >d
    prml-fit linear -y y --ridge 3 d >whole
    head -n 21 d | prml-fit linear -y y --ridge 3 >first
    sed 2,21d d | prml-fit linear -y y --ridge 3 | prml-merge first - >merged
    near "$(all merged coefficient) $(all merged rank)" "$(all whole coefficient) $(all whole rank)"
    waves 4 1001 | prml-fit linear -y y --ridge 3 >m
    run ! grep -q ^stat_ m
    refuses 1 'fit the shards with --partial' prml-merge m m
}
