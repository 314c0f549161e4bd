#!/usr/bin/env bats
# Absorbed effects. The expected values are those of fixest 0.14's feols with fixef.rm = "none" on the rows of `panel`,
# or those of a term for each level, which formula.bats holds to R.
load helpers
load staff
load panel

# slopes MODEL: the coefficients and errors that are not those of the intercept or of an absorbed factor's level.
slopes() {
    awk -F, '($1 == "coefficient" || $1 == "std_error") && $3 !~ /^(\(intercept\)|(firm|week)=[^*]*)$/ { print $5 }' "$1"
}

# chain FIRMS: each firm has 3 workers for 4 years, of whom one moves to the next firm. y is exactly 2x plus effects.
chain() {
    awk -v firms="$1" 'function draw(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN {
        state = 7
        print "worker,firm,year,x,premium,y"
        for (f = 0; f <= firms; f++) { premium[f] = premium[f - 1] + draw(9) - 3; level[f] = level[f - 1] + draw(9) }
        for (worker = 0; worker < 3 * firms; worker++) {
            ability = draw(50)
            for (year = 0; year < 4; year++) {
                f = int(worker / 3) + (worker % 3 == 0 && year > 1); x = draw(10) + level[f]
                print worker "," f "," year "," x "," premium[f] "," 2 * x + premium[f] + ability
            }
        }
    }'
}

@test "coefficients, errors and p-values are fixest's" {
    while IFS=';' read -r effects options expected; do
        read -ra words <<<"$options"
        prml-fit linear -q -f "y ~ x + z | $effects" "${words[@]}" d >m
        agree "$(figures m coefficient std_error && value m p_value y x)" "$expected" 6
    done <<'END'
firm;;0.8593678 0.4263606 0.2328994 0.2074472 0.0002736793
firm + week;;0.8549439 0.4441848 0.2352098 0.2096181 0.0003369133
week + firm;--cluster firm;0.8549439 0.4441848 0.1877855 0.1807044 5.077494e-05
firm + week;--cluster state;0.8549439 0.4441848 0.1798888 0.08473255 0.002077173
firm + week;--cluster firm,week;0.8549439 0.4441848 0.4387551 0.2142361 0.1088697
firm + week;--cluster firm --precision-weights w;0.92146 0.3843449 0.2372098 0.1806749 0.0003860869
firm + week + shift;--errors hc1;0.818849 0.44491 0.2490892 0.1919225 0.001155226
state:week;--cluster state;0.6357946 0.5584399 0.2183031 0.09838504 0.02258191
END
    # sandwich::vcovHC of lm(y ~ x + z + state)
    agree "$(prml-fit linear -f 'y ~ x + z | state' --errors hc3 d | all - std_error)" '0.2316402 0.1810819' 6
}

@test "the figures, the effects and the predictions are fixest's" {
    local parameters=(r_squared adjusted_r_squared within_r_squared residual_dof log_likelihood)
    prml-fit linear -f 'y ~ x + z | firm' d >m
    agree "$(figures m "${parameters[@]}" && value m effect y firm f0 && value m effect y firm f39)" \
        '0.1650178 0.03232686 0.06539044 258 -1128.546 2.326278 5.317476' 6
    prml-fit linear -f 'y ~ x + z | firm + week' d >m
    agree "$(figures m "${parameters[@]}" levels && prml-fit --predict m --bare d | sed -n 2,4p)" \
        '0.1763763 0.02662653 0.06628539 253 -1126.492 40 6 9.417237 12.68812 12.66494' 6
    assert_equal "$(terms m) $(value m effect y week 1) $(all m converged)" 'x z 0 1'
}

@test "any terms fit as they do beside a term for each level" {
    for terms in 'x * z' 'poly(x, 3) + offset(z)' 'ns(x, 3) + shift' 'x * shift' 'x:z' 'x + x:size'; do
        for effects in firm 'firm + factor(week)'; do
            prml-fit linear -f "cbind(y, count) ~ $terms | $effects" -w copies d >absorbed
            prml-fit linear -f "cbind(y, count) ~ $effects + $terms" -w copies d >spelled
            agree "$(slopes absorbed && figures absorbed aic f_statistic)" "$(slopes spelled && figures spelled aic f_statistic)" 8
            prml-fit --predict spelled d >a
            prml-fit --predict absorbed d >b
            same_table a b
        done
    done
}

@test "a variable that the effects determine is left out by name, and its interactions stay" {
    warns 'absorbed by the effects.*: "size"' prml-fit linear -f 'y ~ x * size + shift | firm + week' d >m
    assert_equal "$(terms m)" 'x shift=night x*size'
    agree "$(figures m coefficient std_error)" '0.5545241 3.75666 0.05903378 0.422086 1.427289 0.07597292' 6
    warns 'absorbed.*"size"' prml-fit linear -f 'y ~ size | firm' d >m
    assert_equal "$(terms m)" ''
    # An age is the period less the cohort, but its square is no sum of effects.
    awk -F, '{ print $0 "," (NR > 1 ? 2000 + $3 - $5 : "age") }' d >aged
    warns 'absorbed.*"age"' prml-fit linear -f 'y ~ age + I(age^2) | firm + week' aged >m
    prml-fit linear -f 'y ~ I((age - 2000)^2) | firm + week' aged >square
    agree "$(slopes m)" "$(slopes square)" 8
    warns 'dependent on the others and the absorbed effects: "x\+size"' prml-fit linear -f 'y ~ x + I(x + size) | firm' d >m
}

@test "levels far apart and variables far from 0 cost no digits" {
    awk -F, -v OFS=, 'NR > 1 { $6 = sprintf("%.17g", $6 + 1e9); $10 = sprintf("%.17g", $10 + 1e7 * $5) } 1' d >moved
    for effects in firm 'firm + week'; do
        prml-fit linear -f "y ~ poly(x, 3) | $effects" d >plain
        prml-fit linear -f "y ~ poly(x, 3) | $effects" moved >m
        agree "$(value m p_value y x^3)" "$(value plain p_value y x^3)" 7
        near "$(prml-fit -q --predict m --residuals moved | column residual)" \
            "$(prml-fit -q --predict plain --residuals d | column residual)" 1e-6
    done
}

@test "a level with one row counts, and changes no slope" {
    (cat d && csv alone,s1,1,day,0,3,4,1,1,99,0,0) >longer
    prml-fit linear -f 'y ~ x | firm + week' d >before
    prml-fit linear -f 'y ~ x | firm + week' longer >after
    agree "$(slopes after)" "$(slopes before)" 9
    assert_equal "$(all after n) $(value after levels '' firm)" '301 41'
    prml-fit linear -f 'y ~ x | firm' --errors hc3 longer 2>said >after
    [[ ! -s said ]]
    agree "$(slopes after)" "$(prml-fit linear -f 'y ~ x | firm' --errors hc3 d | slopes -)" 9
}

@test "a disconnected panel is fitted, and a row across its sets draws a warning" {
    awk -F, -v OFS=, 'NR > 1 && $2 ~ /s[0-3]/ { $3 += 10 } 1' d >apart
    prml-fit linear -f 'y ~ x | firm + week' apart >m
    prml-fit linear -q -f 'y ~ x + firm + factor(week)' apart >spelled
    agree "$(value m coefficient y x)" "$(value spelled coefficient y x)" 9
    assert_equal "$(all m connected_sets) $(value m effect y week 1) $(value m effect y week 11)" '2 0 0'
    prml-fit --predict m apart 2>said >a
    prml-fit --predict spelled apart >b
    same_table a b
    [[ ! -s said ]]
    warns 'stdin:3: 1 row that cannot be estimated' prml-fit --predict m < <(csv x,firm,week 1,f0,11 1,f0,1 1,f4,1) >out
}

@test "workers who seldom change firm converge, or the fit says that they did not" {
    chain 600 >workers
    for effects in 'worker + firm' 'year + firm + worker'; do
        warns 'absorbed.*"premium"' prml-fit linear -f "y ~ x + premium | $effects" workers >m
        near "$(figures m coefficient residual_sd converged connected_sets)" '2 0 1 1' 1e-7
        near "$(calc "$(value m effect y firm 600) - $(value m effect y firm 0)")" \
            "$(awk -F, 'NR == 2 { first = $5 } $2 == 600 { last = $5 } END { print last - first }' workers)" 1e-6
    done
    warns 'not converged after 20 iterations' prml-fit linear -f 'y ~ x | worker + firm' --max-iter 20 workers >m
    assert_equal "$(figures m iterations converged | xargs)" '20 0'
    warns 'max-iter has no effect' prml-fit linear -f 'y ~ x | worker' --max-iter 20 workers >m
}

# bats test_tags=threads
@test "the bytes are the same for any threads and memory" {
    panel 140000 | awk -F, '{ print (NR > 1 ? $1 "-" NR % 900 : "id") "," $0 }' >many
    fit=(prml-fit linear -q -f 'y ~ x + z + w + count | id + week + shift' --cluster 'state,id' many)
    "${fit[@]}" -j 1 >one
    "${fit[@]}" -j 4 --memory 200K >spooled
    cmp one spooled
    cmp <(prml-fit linear -f 'y ~ x | id' -j 1 many) <(prml-fit linear -f 'y ~ x | id' -j 3 <many)
    TMPDIR=/nonexistent refuses 1 'TMPDIR' "${fit[@]}" --memory 200K
}

@test "memory follows the levels and not the rows" {
    need_plain_build
    panel 100000 >block
    peak() {
        for ((i = 0; i < $1; i++)); do cat block; done |
            env time -f %M -o peak prml-fit linear -q -j 2 -f "$2" "${@:3}" >m
        cat peak
    }
    for options in 'y~x+z|firm' 'y~x+z|firm+week --cluster firm,week --memory 4M'; do
        read -ra words <<<"$options"
        few=$(peak 2 "${words[@]}")
        (($(peak 16 "${words[@]}") < few + 8000))
    done
}

@test "one factor merges exactly, whole or partial, and takes --every" {
    shards d
    fit=(prml-fit linear -f 'y ~ x * shift + poly(z, 2) | firm' --precision-weights w)
    "${fit[@]}" d >whole
    round "${fit[@]}" >partial
    for shard in a b c; do "${fit[@]}" -q $shard.csv; done | prml-merge >merged
    for model in partial merged; do
        same_inference $model whole 12
        near "$(all $model effect)" "$(all whole effect)" 1e-11
    done
    "${fit[@]}" --every 150 d | sed '1,/^end/d' >last
    same_inference last whole 12
    refuses 2 'several absorbed factors need all the rows' prml-fit linear -f 'y ~ x | firm + week' --partial d
}

@test "one factor has robust errors over shards, nested in the clusters or not" {
    shards d
    round prml-fit linear -f 'y ~ x + shift | firm' >first
    for errors in '--errors hc3' '--cluster firm' '--cluster state' '--cluster week' '--cluster week,firm'; do
        read -ra words <<<"$errors"
        round prml-fit linear --init first "${words[@]}" >merged
        prml-fit linear -q -f 'y ~ x + shift | firm' "${words[@]}" d >whole
        same_inference merged whole
    done
    refuses 1 'level of firm that the --init model lacks' prml-fit linear --init first --errors hc1 --partial \
        < <(sed '2s/^f/new/' d)
}

@test "past 100,000 levels, shards must be partial and only a merged model has leverages" {
    panel 220000 | awk '{ print (NR > 1 ? NR % 110000 : "id") "," $0 }' >many
    shards many
    prml-fit linear -f 'y ~ x | id' many >whole
    assert_equal "$(grep -c ^effect, whole) $(grep -c ^stat_ whole || true)" '110000 0'
    refuses 1 'fit the shards with --partial' prml-merge whole
    refuses 1 'only prml-merge writes' prml-fit --predict whole --confidence 0.9 many
    round prml-fit linear -f 'y ~ x | id' >merged
    same_inference merged whole 11
    # The leverages sum to the rank.
    near "$(prml-fit --predict merged --residuals many | column leverage | awk '{ sum += $1 } END { printf "%.6f", sum }')" 110001
}

@test "groups, folds, draws and pictures have the effects" {
    prml-fit linear -f 'y ~ x | firm + week' -g shift d >grouped
    grep -v night d | prml-fit linear -f 'y ~ x | firm + week' >day
    agree "$(value grouped std_error y x '' day) $(value grouped levels '' firm '' day)" \
        "$(value day std_error y x) $(value day levels '' firm)" 9
    for effects in state 'state + factor(week)'; do
        prml-fit linear -f "y ~ x | $effects" --cv 5 d >a
        prml-fit linear -f "y ~ x + $effects" --cv 5 d >b
        same_table a b
        prml-fit linear -f "y ~ x | $effects" d >absorbed
        prml-sample absorbed --seed 1 --at d --bare >a
        prml-fit linear -f "y ~ x + $effects" d | prml-sample --seed 1 --at d --bare >b
        same_table a b
        prml-plot absorbed d -T gnuplot | has_line '^plot '
    done
}

@test "a pair of levels is one level, whatever colons they hold, and an unknown one has no prediction" {
    csv a,b,y p:q,r,1 p,q:r,5 p:q,r,3 'p\,q,9' >colons
    prml-fit linear -f 'y ~ 1 | a:b' colons >m
    near "$(prml-fit --predict m colons | column predicted)" '2 5 2 9'
    warns 'cannot place' prml-fit --predict m < <(csv a,b p,r) >out
    assert_equal "$(sed 1d out)" p,r,
    assert_equal "$(cut -d, -f1,3,6,10 d | prml-fit linear -f 'y ~ . | firm + week' | terms -)" x
}

@test "a hand-written model adds its effects" {
    csv format,,,,2 family,linear,,, 'formula,y ~ x | firm,,,' coefficient,y,x,,2 effect,y,firm,acme,1.5 \
        noise_covariance,,y,y,1 end,,,, >m
    assert_equal "$(csv x,firm 3,acme | prml-fit --predict m --bare | sed 1d)" 7.5
    refuses 1 'no "effect" rows for firm' prml-fit --predict <(grep -v ^effect m) d
    refuses 1 'effect,y,farm' prml-fit --predict <(sed s/y,firm/y,farm/ m) d
    refuses 1 'only a linear model' prml-fit --predict <(sed 's/^family,linear/response,poisson,,,\nfamily,glm/' m) d
}

@test "what cannot absorb says why" {
    refuses 2 'only prml-fit linear absorbs' prml-fit logistic -f 'sold ~ x | firm' d
    refuses 2 'only prml-fit linear absorbs' prml-posterior linear -f 'y ~ x | firm' d
    refuses 2 'only prml-fit linear absorbs' prml-terms '~ x | firm' d
    refuses 2 'plain least squares' prml-fit linear -f 'y ~ x | firm' --ridge 1 d
    refuses 2 'hc3 needs each row' prml-fit linear -f 'y ~ x | firm + week' --errors hc3 d
    refuses 2 'both the formula' prml-fit linear -f 'week ~ x | week' d
    prml-fit linear -f 'y ~ x | firm + week' d >m
    refuses 1 'no --interval.*several absorbed' prml-fit --predict m --interval 0.9 d
    prml-fit linear -f 'y ~ x | firm' --cluster firm d >m
    refuses 1 'no --confidence.*no robust errors' prml-fit --predict m --confidence 0.9 d
}

@test "parameters and comparisons count what nested factors leave free" {
    prml-fit linear -f 'y ~ x | firm + week' d >small
    prml-fit linear -f 'y ~ x | firm + shift:week + shift' d >large
    prml-fit linear -f 'y ~ x + firm + factor(week)' d >small.spelled
    prml-fit linear -q -f 'y ~ x + firm + shift * factor(week)' d >large.spelled
    agree "$(prml-compare small large | sed 1,2d | cut -d, -f3-7,10-)" \
        "$(prml-compare small.spelled large.spelled | sed 1,2d | cut -d, -f3-7,10-)" 8
}

@test "a row that breaks a dependency among three factors draws a warning" {
    awk -F, '{ print $0 "," (NR > 1 ? $3 + $5 : "age") }' d >aged
    prml-fit linear -f 'y ~ x | size + week + age' aged >m
    assert_equal "$(all m connected_sets)" 1
    prml-fit --predict m aged 2>said >out
    [[ ! -s said ]]
    warns 'stdin:3: 1 row that cannot be estimated' prml-fit --predict m < <(csv x,size,week,age 1,2,3,5 1,2,3,6) >out
    prml-fit linear -f 'y ~ x | size + week + shift' d >m
    run ! grep ^term_alias m
}

@test "a target that the effects determine is fitted exactly, and a variable that they nearly do is kept" {
    for effects in firm 'firm + week'; do
        warns 'leave nothing of "size/10"' prml-fit linear -f "I(size / 10) ~ x | $effects" d >m
        assert_equal "$(figures m coefficient residual_sd | xargs)" '0 0'
        near "$(prml-fit --predict m --bare d | sed -n 2p)" 0.6
        agree "$(prml-fit linear -f "y ~ I(x + 1e8 * size) | $effects" d | slopes -)" \
            "$(prml-fit linear -f "y ~ x | $effects" d | slopes -)" 6
    done
}

@test "weights count too where the rows are fewer than the cells" {
    panel 200 >sparse
    prml-fit linear -f 'y ~ x | firm + week' --precision-weights w sparse >absorbed
    prml-fit linear -f 'y ~ x + firm + factor(week)' --precision-weights w sparse >spelled
    agree "$(slopes absorbed)" "$(slopes spelled)" 9
}
