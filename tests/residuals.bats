#!/usr/bin/env bats
# --confidence, --residuals, and rows that cannot be estimated. The expected values are those of R 4.5 on the first
# rows of `panel`: predict, residuals, hatvalues, rstandard and cooks.distance.
load helpers
load staff
load panel

# cells ROWS COLUMN...: the first rows of those columns of stdin, row by row.
cells() {
    awk -F, -v rows="$1" -v names="${*:2}" '
        NR == 1 { count = split(names, wanted, " "); for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 && NR <= rows + 1 { for (i = 1; i <= count; i++) print $(at[wanted[i]]) }'
}

FITS=(residual leverage std_residual cook)

# estimable MODEL ROW...: the rows, of which the first is the header, draw no warning.
estimable() {
    csv "${@:2}" | prml-fit --predict "$1" 2>said >out
    [[ ! -s said ]] || fail "$(cat said)"
}

# inestimable MODEL HEADER ROW: it is predicted, with the warning.
inestimable() {
    warns 'stdin:2: 1 row that cannot be estimated' prml-fit --predict "$1" --bare < <(csv "${@:2}") >out
    sed 1d out | has_line '[0-9]'
}

@test "a linear model's intervals and residuals are R's" {
    prml-fit linear -y y -x x,shift d >m
    prml-fit --predict m --interval 0.5 --confidence 0.9 --residuals d >out
    assert_equal "$(sed 1q out | cut -d, -f13-)" \
        predicted,sd,lower,upper,mean_lower,mean_upper,observed,residual,leverage,std_residual,cook
    agree "$(cells 2 mean_lower mean_upper observed <out)" '10.29793 13.37971 23.125 13.61484 17.47068 14.8125' 6
    agree "$(cells 2 "${FITS[@]}" <out)" '11.28618 0.007124583 1.023747 0.002506854 -0.7302583 0.01115308 -0.0663751 1.656361e-05' 6
}

@test "intervals follow clustered errors, and leverages do not" {
    prml-fit linear -y y -x x,shift --cluster firm d | prml-fit --predict - --interval 0.9 --confidence 0.9 --residuals d >out
    agree "$(cells 2 mean_lower mean_upper sd leverage <out)" \
        '10.59546 13.08218 11.08845 0.007124583 13.46742 17.61809 11.13222 0.01115308' 6
}

@test "precision weights and a transformed target enter residuals, intervals and draws" {
    prml-fit linear -f 'log(x + 1) ~ z + shift' --precision-weights w d >m
    prml-fit --predict m --interval 0.9 --residuals d >out
    agree "$(cells 2 "${FITS[@]}" <out)" '-0.03283355 0.00540252 -0.05127767 4.760848e-06 0.5222581 0.003774616 0.6654186 0.0005592214' 6
    agree "$(cells 2 lower upper observed <out)" "0.7623599 2.886826 $(calc 'log(6)') 0.5051087 3.104931 $(calc 'log(10.25)')" 6
    sed '1s/,w,/,W,/' d | prml-fit -q --predict m --residuals | cells 1 leverage | has_line '^0.005402'
    warns 'no column "w".*taken as 1' prml-fit --predict m --interval 0.9 < <(csv z,shift 1,day) >out
    # The same draw at four times the precision is half as far from the mean.
    mean=$(cells 1 predicted <out)
    far=$(csv z,shift,w 1,day,1 | prml-sample m --seed 1 --at - --bare | sed 1d)
    near "$(csv z,shift,w 1,day,4 | prml-sample m --seed 1 --at - --bare | sed 1d)" "$(calc "($far + $mean) / 2")"
}

@test "one absorbed factor has the intervals and leverages of its terms, and several have residuals alone" {
    prml-fit linear -f 'y ~ x | firm' d | prml-fit --predict - --confidence 0.9 --residuals d >out
    agree "$(cells 2 "${FITS[@]}" <out)" '13.16744 0.142884 1.259051 0.00644536 2.893766 0.09335942 0.2690343 0.0001817835' 6
    agree "$(cells 2 mean_lower mean_upper <out)" '2.908786 17.00633 6.221019 17.61645' 6
    prml-fit linear -f 'y ~ x + z | firm + week' d >m
    warns 'leverage, std_residual and cook are empty' prml-fit --predict m --residuals d >out
    agree "$(cells 1 "${FITS[@]}" <out)" "$(calc '23.125 - 9.417237')" 6
}

@test "the intervals and residuals of every GLM are R's" {
    while IFS=';' read -r family target expected; do
        read -ra words <<<"$family"
        prml-fit "${words[@]}" -f "$target ~ x + shift" d | prml-fit --predict - --confidence 0.9 --residuals d >out
        agree "$(cells 1 mean_lower mean_upper "${FITS[@]}" <out)" "$expected" 5
    done <<'END'
glm --family poisson;count;2.3017 2.742156 -1.087288 0.00711722 -1.091178 0.002190761
logistic;sold;0.4405431 0.5795103 1.160091 0.007234154 1.16431 0.0023486
logistic --link probit;I(sold > 0);0.4404762 0.5791866 1.160499 0.007187003 1.164691 0.002335326
glm --family gamma --link log;I(count + 1);3.301706 3.783082 -0.5200763 0.007124583 -1.06821 0.001901547
glm --family negative-binomial;I(count^2);7.881312 11.02683 -1.284348 0.00718005 -1.288984 0.001333187
glm --family binomial --trials 12;count;0.1948598 0.2278135 -1.199587 0.007236302 -1.203951 0.002870561
END
}

@test "a falling link keeps its bounds in order, and one that is infinite or separated is empty" {
    prml-fit glm --family gamma -f 'I(count + 1) ~ x' d >m
    agree "$(prml-fit --predict m --confidence 0.9 d | cells 1 mean_lower mean_upper)" '3.344135 3.696853' 6
    csv x 22 | prml-fit --predict m --confidence 0.9 --bare | has_line -E '^[0-9.]+,[0-9.]+,$'
    awk -F, -v OFS=, '$2 == "s0" { $11 = 0 } 1' d | prml-fit glm -q --family poisson -f 'count ~ x + state' >m
    grep -v ,s0, d | prml-fit glm --family poisson -f 'count ~ x + state' >others
    csv x,state 1,s0 | prml-fit --predict m --confidence 0.9 --bare | has_line ',,$'
    agree "$(csv x,state 1,s2 | prml-fit --predict m --confidence 0.9 --bare | sed 1d)" \
        "$(csv x,state 1,s2 | prml-fit --predict others --confidence 0.9 --bare | sed 1d)" 6
}

@test "a posterior under a weak prior has the interval of the fit" {
    prml-posterior logistic -f 'sold ~ x + shift' --alpha 1e-9 d | prml-posterior --predict - --confidence 0.9 d >out
    agree "$(cells 1 mean_lower mean_upper <out)" '0.4405431 0.5795103' 6
    # The mean of 300 rows of precision 3 has the deviation 1/30, and the Gaussian's 95% point is 1.644853627.
    prml-posterior linear -f 'y ~ 1' --alpha 1 --beta 3 d | prml-posterior --predict - --confidence 0.9 d >out
    near "$(calc "$(cells 1 mean_upper <out) - $(cells 1 predicted <out)")" "$(calc '1.644853627 / 30')"
}

@test "several targets, groups and folds have their own columns and values" {
    prml-fit linear -y y,z -x x,shift d | prml-fit --predict - --confidence 0.9 --residuals d >out
    agree "$(cells 1 mean_upper_y residual_y cook_y observed_z <out)" '13.37971 11.28618 0.002506854 4.25' 6
    prml-fit linear -f 'y ~ x' -g shift d | prml-fit --predict - --residuals d >grouped
    grep -v day d >night
    prml-fit linear -f 'y ~ x' night | prml-fit --predict - --residuals night >alone
    grep -v day grouped >part
    same_table part alone
    prml-fit linear -f 'y ~ x' --cluster firm --cv shift --confidence 0.9 -q d | grep -v day >folds
    grep -v night d | prml-fit linear -q -f 'y ~ x' --cluster firm | prml-fit --predict - --confidence 0.9 night >alone
    same_table folds alone
}

@test "a row without its target is still predicted, and a bad target is an error" {
    prml-fit linear -f 'log(x + 1) ~ z' d >m
    csv z,x 1,NA | prml-fit --predict m --residuals --bare | has_line -E '^[0-9.]+,,,[0-9.]+,,$'
    refuses 1 '"x".*target' prml-fit --predict m --residuals < <(csv z 1)
    run -1 prml-fit --predict m --residuals < <(csv z,x 1,-1)
    assert_output --regexp 'stdin:2: .*log\(x\+1\)'
    prml-fit logistic -y shift -x x d >m
    csv x,shift 1,night 1, | prml-fit --predict m --residuals >out
    assert_equal "$(cells 2 observed <out)" night
    run -1 prml-fit --predict m --residuals < <(csv x,shift 1,noon)
    assert_output --partial "none of the model's classes"
    run -1 prml-fit --predict <(prml-fit glm --family poisson -y count -x x d) --residuals < <(csv x,count 1,-2)
    assert_output --partial 'poisson family cannot have'
}

@test "a model without a covariance gives residuals alone, and refuses --confidence" {
    prml-fit linear -y y -x x --ridge 9 d >ridge
    prml-fit logistic -y sold -x x --ridge 9 d >odds
    for model in ridge odds; do
        warns 'are empty' prml-fit --predict $model --residuals --bare d >out
        sed 1d out | has_line '[0-9],,,$'
        refuses 1 'confidence.*penalised' prml-fit --predict $model --confidence 0.9 d
    done
    refuses 2 'two classes' prml-fit --predict <(prml-fit logistic -y state -x x d) --residuals d
    refuses 2 'does not apply' prml-fit --predict <(prml-fit gaussian -x x d) --residuals d
    refuses 2 'residuals' prml-fit linear -y y -x x --cv 3 --residuals d
}

@test "a row that breaks a dependency of factors draws the warning, whichever of them went" {
    csv a,b,y p,u,9 q,v,18 p,u,10 q,v,17 >pairs
    for options in 'linear -x a,b -y y' 'linear -x b,a -y y' 'linear -f y~0+a+b' 'glm --family poisson -f y~a+b' 'linear -f y~b|a'; do
        read -ra words <<<"$options"
        prml-fit -q "${words[@]}" pairs >m
        estimable m a,b p,u q,v
        inestimable m a,b p,v
        inestimable m a,b q,u
    done
    grep -v 's1,.*day' d | prml-fit linear -q -f 'y ~ state * shift' >m
    estimable m state,shift s1,night s0,day
    inestimable m state,shift s1,day
}

@test "so does one that breaks a dependency of numbers, or changes a constant, where it has those columns" {
    awk -F, 'NR == 1 { print "x,z,sum,fixed,lone,y,sold" } NR > 1 { printf "%s,%s,%.17g,5,a,%s,%s\n", $6, $7, 1e9 + $6 / 3 + $7, $10, $12 }' d >sums
    for options in 'linear -y y -x x,z,sum,fixed,lone' 'linear -f y~x+z+sum+fixed' 'logistic -y sold -x x,z,sum,fixed'; do
        read -ra words <<<"$options"
        prml-fit -q "${words[@]}" sums >m
        mapfile -t rows <sums
        estimable m "${rows[@]}" 300,-50,1000000050,5,a,0,0
        inestimable m x,z,sum,fixed 3,1,1000000003,5
        inestimable m x,z,sum,fixed 3,1,1000000002,6
    done
    estimable m x,z 3,1
    estimable m x,z,sum,fixed 3,1,text,
    prml-fit logistic -q -f 'sold ~ x + z + sum + fixed' sums | prml-fit logistic -q --init - sums >again
    estimable again "${rows[@]}"
    inestimable again x,z,sum,fixed 3,1,1000000003,5
    sed 's/,5,a/,5e-9,a/' sums | prml-fit linear -q -y y -x x,fixed >m
    inestimable m x,fixed 1,9e-9
    prml-fit linear -q -y y -x x,lone sums >m
    inestimable m x,lone 1,b
}

@test "so does one that changes an absorbed variable, but not under a penalty" {
    prml-fit linear -q -f 'y ~ x * size | firm + week' d >m
    estimable m x,size,firm,week 99,6,f17,1
    inestimable m x,size,firm,week 1,7,f17,1
    prml-fit linear -f 'y ~ x + I(2 * x + z) + z' --ridge 1 d >m
    estimable m x,z 1,1
}
