# --loss, --threshold, --reject, and --priors for logistic.
load helpers
load trials

# The chance of cancer is 1/(1 + e^-x).
screening() {
    csv parameter,component,row,column,value format,,,,1 family,logistic,,, baseline,normal,,, target,state,,, \
        'coefficient,cancer,(intercept),,0' coefficient,cancer,x,,1 end,,,, >m
    csv x -9 -6 0 2 >d
}

decided() { prml-lda --predict m --bare "$@" d | column predicted | paste -sd,; }

@test "--loss gives the decision of least expected loss, and that loss" {
    screening
    csv truth,cancer,normal cancer,0,1000 normal,1,0 >loss # PRML's figure 1.25
    assert_equal "$(decided --loss loss)" normal,cancer,cancer,cancer
    near "$(prml-fit --predict m --loss loss d | column expected_loss)" \
        "$(calc '1000 / (1 + exp(9))') $(calc '1 / (1 + exp(-6))') 0.5 $(calc '1 / (1 + exp(2))')"
    # The rows and columns may come in any order, and a decision need not be a class.
    csv '"","normal","ask a doctor","cancer"' '"normal",0,0.2,1' '"cancer",1,0.2,0' '"unseen",9,9,9' >loss
    assert_equal "$(decided --loss loss)" 'normal,normal,ask a doctor,cancer'
    tr , '\t' <loss | sed 's/$/\r/' >saved
    assert_equal "$(decided --loss saved)" 'normal,normal,ask a doctor,cancer'
}

@test "a matrix's classes may be numbers" {
    csv y,x 0,1 0,2 0,4 1,3 1,5 1,6 >d
    prml-lda -y y d >m
    csv ,0,1 0,0,1 1,1e9,0 >loss
    assert_equal "$(decided --loss loss)" 1,1,1,1,1,1
}

@test "a bad matrix is refused with its cause" {
    screening
    bad() { csv "${@:2}" >loss && refuses 1 "$1" prml-lda --predict m --loss loss d; }
    bad 'no row for the class "normal"' t,cancer,normal cancer,0,1 Normal,1,0
    bad 'loss:3: this class has a row already' t,cancer,normal cancer,0,1 cancer,1,0
    bad 'loss:2: a cell is empty' t,cancer,normal cancer,,1 normal,1,0
    bad 'loss:3: .*high.*; correct the file$' t,cancer,normal cancer,0,1 normal,high,0
    bad 'column 3 needs a name of its own' t,cancer,cancer cancer,0,1 normal,1,0
    bad 'two or more decisions' cancer,normal 0,1 1,0
    refuses 1 '--loss: .*absent' prml-lda --predict m --loss absent d
    refuses 2 'standard input' prml-lda --predict m --loss - <d
}

@test "--threshold holds at P itself, and so does --reject" {
    screening
    assert_equal "$(decided --threshold cancer=0.5)" normal,normal,cancer,cancer
    assert_equal "$(decided --threshold normal=0.5)" normal,normal,normal,cancer
    assert_equal "$(decided --threshold cancer=0.002)" normal,cancer,cancer,cancer
    assert_equal "$(decided --reject 0.5)" normal,normal,,cancer
    assert_equal "$(decided --reject 0.9 --threshold cancer=0.002)" normal,cancer,,
    assert_equal "$(decided --reject 1)" ,,,
    prml-lda --predict m --reject 0.5 d 2>err | has_line -x 0,,0.5,0.5
    assert [ ! -s err ]
    refuses 2 'names "ill"' prml-lda --predict m --threshold ill=0.5 d
    refuses 2 'one class and a probability' prml-lda --predict m --threshold cancer=2 d
}

@test "every classifier with probabilities takes a rule, in --predict, --cv and groups" {
    trials 150 >d
    csv t,x,y,z x,0,1,1 y,4,0,1 z,1,9,0 >loss
    while read -ra fit; do
        fit+=(-q -y class -x 'a,b')
        "${fit[@]}" -g half d >m
        for mode in "prml-fit --predict m" "${fit[*]} --cv 4" "${fit[*]} --cv loo"; do
            read -ra words <<<"$mode"
            "${words[@]}" --bare d | awk -F, -v OFS=, -v OFMT=%.17g 'NR == 1 { print $0, "expected_loss"; next } {
                loss["x"] = 4 * $3 + $4; loss["y"] = $2 + 9 * $4; loss["z"] = $2 + $3
                best = loss["y"] < loss["x"] ? "y" : "x"; best = loss["z"] < loss[best] ? "z" : best
                sure = $2 > 0.5 || $3 > 0.5 || $4 > 0.5
                print sure ? best : "", $2, $3, $4, sure ? loss[best] : "" }' >expected
            "${words[@]}" --bare --loss loss --reject 0.5 d >actual
            same_table expected actual
        done
    done <<'END'
prml-lda
prml-lda --method qda
prml-lda --method naive
prml-lda --method knn -k 8
prml-lda --of kernel
prml-fit logistic
END
    prml-lda -q -y class -x a,b --online --loss loss d | has_line ',p_z,expected_loss$'
}

@test "a rule needs probabilities of classes, and predictions" {
    trials 60 >d
    for fit in 'prml-lda -y class --method least-squares' 'prml-fit linear -y size' 'prml-fit mixture -k 2'; do
        read -ra words <<<"$fit"
        "${words[@]}" -q -x a,b d >m
        refuses 2 'no probabilities of classes' prml-fit --predict m --reject 0.5 d
    done
    refuses 2 'for predictions' prml-lda -y class -x a --reject 0.5 d
    refuses 2 'for two classes, and there are 3' prml-lda -y class -x a --cv 3 --threshold x=0.5 d
}

# reweighted RATIOS: probabilities on stdin, each times its ratio and normalised.
reweighted() {
    awk -F, -v ratios="$1" 'BEGIN { split(ratios, r, " ") } { sum = 0
        for (k = 1; k <= NF; k++) sum += $k * r[k]
        for (k = 1; k <= NF; k++) printf "%.17g\n", $k * r[k] / sum }'
}

@test "--priors moves a logistic model's intercepts" {
    trials 150 >d # the shares are 0.4, 0.4 and 0.2
    for options in '-y class -x a,b' '-y class -x a,b --no-intercept' '-f class~a*colour --ridge 1'; do
        read -ra words <<<"$options"
        prml-fit logistic "${words[@]}" d >m
        near "$(probabilities m d --priors x=1,y=2,z=7)" "$(probabilities m d | reweighted '0.25 0.5 3.5')"
    done
    near "$(prml-fit logistic -y class -x a --cv 5 --priors uniform --bare d | sed 1d | cut -d, -f2-)" \
        "$(prml-fit logistic -y class -x a --cv 5 --bare d | sed 1d | cut -d, -f2- | reweighted '1 1 2')"
    prml-fit logistic -y class -x a d >m
    near "$(prml-lda --boundaries m --priors uniform | sed -n 3p | cut -d, -f4)" "$(calc "-($(value m coefficient z '(intercept)')) - log(2)")"
    steps_over_shards m d prml-fit logistic
    near "$(all m share)" '0.4 0.4 0.2'
    csv y,x,w no,1,3 yes,2,1 no,3,2 yes,0,2 | prml-fit logistic -y y -w w >m
    near "$(all m share)" '0.625 0.375'
}

@test "--priors says when no intercept can do it" {
    screening
    refuses 1 'lacks; fit it again' prml-fit --predict m --priors uniform d
    trials 60 >d
    prml-fit logistic -y bit -x a --link probit d >m
    refuses 2 'logit link' prml-fit --predict m --priors uniform d
    prml-fit logistic -y bit -x a d >m
    refuses 1 'prior of 0' prml-fit --predict m --priors 0=0,1=1 d
    refuses 2 'priors does not apply' prml-posterior logistic -y bit -x a --cv 3 --priors uniform d
}

@test "a group or a fold that lacks a class takes the priors of the others" {
    trials 90 | awk -F, '!($2 == "z" && $13)' >d
    prml-lda -y class -x a -g half --priors x=1,y=3,z=4 d >m
    near "$(all m prior)" '0.125 0.375 0.5 0.25 0.75'
    prml-lda -y class -x a -g half d >plain
    near "$(probabilities plain d --priors x=1,y=3,z=4)" "$(probabilities m d)"
    refuses 1 'give each class once' prml-lda -y class -x a -g half --priors x=1,w=3,z=4 d
    refuses 1 'give each class once' prml-lda -y class -x a --priors x=1,y=3,z=4,w=1 d
}
