#!/usr/bin/env bats
# Formulas. The figures are R 4.5's for the same formula and rows: lm and predict, unless a test names another.
# shellcheck disable=SC2317 # each_family calls the functions named check
load helpers
load staff

# fit FORMULA [OPTION...]: the linear model m, of the staff.
fit() {
    [[ -f d ]] || staff >d
    prml-fit linear -f "$@" d >m
}

# each_family FUNCTION: calls it with a formula that needs no pass of its own, and the words of a command.
each_family() {
    "$1" 'log(wage) ~ poly(age, 2) + site * shift + hours:site' prml-fit linear
    "$1" 'left ~ log(age) * shift + site' prml-fit logistic
    "$1" 'log(wage) ~ sqrt(age) + site * shift' prml-posterior linear --alpha 2 --beta 9
    "$1" 'left ~ log(age) + site * shift' prml-lda
}

each_family_of_one_pass() {
    "$1" 'log(wage) ~ poly(age, 2) + site * shift + hours:site + offset(hours / 50)' prml-fit linear
    "$1" 'log(wage) ~ sqrt(age) + site * shift' prml-posterior linear --alpha 2 --beta 9
    "$1" 'left ~ log(age) + site * shift' prml-lda
}

# same_predictions A B [FILE]: two models agree on the rows of d, or of that file.
same_predictions() {
    prml-fit --predict "$1" --bare "${3:-d}" >left.csv
    prml-fit --predict "$2" --bare "${3:-d}" >right.csv
    same_table left.csv right.csv 1e-8
}

# rows FILE CONDITION: the header, and the rows for which awk finds it true.
rows() {
    awk -F, "NR == 1 || ($2)" "$1"
}

@test "a variable crossed with a factor, for a transformed target" {
    fit 'log(wage) ~ age * site'
    assert_equal "$(terms m)" '(intercept) age site=north site=south age*site=north age*site=south'
    near "$(all m coefficient)" "3.21801251438 0.0102020934463 0.274335919686 0.302725876776 -0.00377626603918
        -0.00187530964336"
    near "$(all m std_error)" "0.142807730853 0.00318325422667 0.185362810767 0.217995444396 0.00416357555582
        0.0050795431812"
    near "$(all m r_squared) $(all m log_likelihood)" "0.210581048396 -9.7294571193"
    near "$(predictions m --interval 0.9 | cut -d, -f1,3,4)" \
        "3.55660670813 3.08410074507 4.02911267119 3.62609625223 3.17371082362 4.07848168084 4.18688109539
         3.66310925366 4.71065293712"
}

@test "an interaction without its margin keeps every level, and comes after the single terms" {
    fit 'wage ~ age:site + hours'
    assert_equal "$(terms m)" '(intercept) hours age*site=east age*site=north age*site=south'
    near "$(all m coefficient)" "7.66952975424 0.75639289418 0.29114795786 0.373258310295 0.522660935829"
    near "$(all m std_error)" "3.02006500934 0.0607053628131 0.0586292856881 0.0579767259387 0.0648685122616"
    fit 'wage ~ 0 + site:shift'
    near "$(all m coefficient)" "33.525 38.1157407407 42.7291666667 44.8697916667 54.025 55.0390625"
    near "$(all m r_squared)" 0.94386603548
    for formula in 'wage ~ site / shift' 'wage ~ site + shift %in% site'; do
        fit "$formula"
        near "$(all m coefficient)" "33.525 4.59074074074 9.20416666667 11.3447916667 15.9092592593 12.3098958333"
    done
}

@test "a power of a sum gives the pairs, and a minus takes one out" {
    fit 'wage ~ (age + hours + shift)^2 - age:hours'
    assert_equal "$(terms m)" '(intercept) age hours shift=night age*shift=night hours*shift=night'
    near "$(all m coefficient)" "11.9659042378 0.325826759894 0.458168884227 -3.35304618815 0.0263882239058
        0.557808251117"
    near "$(predictions m)" "24.3875495213 60.8005999771 82.5090278441"
}

@test "ref chooses the first level, and a comparison is an indicator" {
    fit 'wage ~ factor(site, ref = "south") + I(shift == "night" & age >= 40)'
    near "$(all m coefficient)" "45.5962868308 -10.191222613 -4.03660210521 14.210892536"
    near "$(value m std_error wage site=east)" 2.71607339184
    refuses 1 west prml-fit linear -f 'wage ~ factor(site, ref = "west")' d
}

@test "cut holds the upper ends or the lower, and refuses a value outside" {
    fit 'wage ~ cut(age, c(0, 30, 50, Inf))'
    near "$(predictions m)" "39.3564814815 43.4487704918 50.81640625"
    grep -qF 'coefficient,wage,"age=(30,50]",' m
    fit 'wage ~ cut(age, c(0, 30, 50, Inf), right = FALSE)'
    near "$(predictions m)" "39.3958333333 43.2797619048 50.5151515152"
    refuses 1 'd:3: .*age' prml-fit linear -f 'wage ~ cut(age, c(0, 30, 60))' d
}

@test "poly has the coefficients of R's raw polynomials, and the predictions of its orthogonal ones" {
    fit 'wage ~ poly(age, 3)'
    agree "$(all m coefficient)" "77.9506331275 -3.67780968738 0.104772189024 -0.000851081032675" 10
    agree "$(all m std_error)" "33.6105574636 2.70995803337 0.0681267149632 0.000538289416598" 10
    fit 'wage ~ poly(age, 2) * shift'
    near "$(predictions m)" "22.2061770286 49.5761836824 69.6137170177"
}

@test "natural splines, within the boundary and beyond it" {
    fit 'wage ~ ns(age, 4) + site'
    near "$(all m coefficient)" \
        "35.7671325703 5.75752611696 12.3250837492 7.19581718999 12.0415622304 4.50212147921 8.90278429154"
    near "$(predictions m --interval 0.9 | cut -d, -f1,3,4)" \
        "42.7105133271 17.4524192886 67.9686073656 39.7541173882 18.8024749538 60.7057598225 53.185709419
         23.8841013547 82.4873174833"
}

@test "B-splines, within the boundary and beyond it" {
    fit 'wage ~ bs(age, df = 5)'
    near "$(all m coefficient)" "42.1618210085 -8.94655800889 1.27254097241 3.20238184125 15.8228926154 4.10265326328"
    near "$(predictions m)" "68.4983570722 44.0725561855 -43.4486107169"
    fit 'wage ~ bs(age, knots = c(30, 45), degree = 2, Boundary.knots = c(15, 70)):shift'
    near "$(predictions m)" "51.8194857304 49.2540814476 59.723598661"
}

@test "rows without a target still place a spline" {
    staff | awk -F, -v OFS=, 'NR > 1 && $1 > 55 { $5 = "NA" } 1' >d
    fit 'wage ~ ns(age, 3)' -q
    near "$(all m dropped) $(all m coefficient)" "22 38.3793475593 7.69732129639 22.9078455713 27.8732551767"
    near "$(predictions m)" "37.5143010418 43.0901955371 86.466847124"
}

@test "an offset has the coefficient 1, in the fit and in predictions" {
    fit 'log(wage) ~ age + offset(log(hours))'
    near "$(all m coefficient) $(all m std_error)" "0.140631157012 0.00981685894928 0.10249599433 0.00234888641672"
    near "$(all m r_squared) $(all m log_likelihood)" "0.128939862126 -42.7015622622"
    near "$(predictions m)" "3.23453202006 4.15764644796 4.73264236272"
}

@test "cbind gives several targets" {
    fit 'cbind(log(wage), hours) ~ age + shift'
    near "$(all m coefficient)" "3.29999492692 0.00773846302555 0.261576482672 30.4143167457 -0.0602231555864
        -0.861285682979"
    near "$(predictions m)" "3.37737955718 29.8120851899 3.87110993062 27.1441048393 4.18064845164 24.7351786158"
}

@test "days counts in UTC, whatever the zones of the dates and of the machine" {
    csv t,y 2024-02-28,1 '2024-02-29 23:30,4' 2024-03-01T00:30:00+02:00,2 2024-03-03T22:15:30.5-05:00,8 \
        2024-12-31T23:59:59Z,5 2025-01-01T05:00+05:30,7 1969-12-31T12:00Z,3 >d
    export TZ=XYZ-9
    fit 'y ~ days(t)'
    agree "$(all m coefficient)" "2.95345541576 7.81641986275e-05" 10
    prml-terms --bare '~ days(t) + year(t) + month(t) + weekday(t) + hour(t)' d >out
    # R's as.POSIXct, over 86400. The parts are read off the text and a calendar.
    near "$(column 'days(t)' out)" \
        "19781 19782.9791666667 19782.9375 19786.1357696759 20088.9999884259 20088.9791666667 -0.5" 1e-14
    near "$(tail -n +2 out | cut -d, -f2-)" \
        "2024,2,3,0 2024,2,4,23 2024,3,5,0 2024,3,7,22 2024,12,2,23 2025,1,3,5 1969,12,3,12" 0
}

@test "the dot takes text columns, but not the weights or a row index, and backquotes take any name" {
    expected="-5.91087624334 0.394012778852 0.762965086532 6.62694284999 11.8135862095 14.2909449058"
    fit 'wage ~ . - left'
    near "$(all m coefficient)" "$expected"
    staff | awk '{ print (NR == 1 ? "," $0 ",w" : NR - 1 "," $0 ",1") }' >d
    fit 'wage ~ .' -q -X left -w w
    near "$(all m coefficient)" "$expected"
    staff | sed '1s/.*/age (years),a+b,site:name,it`s,pay ~ hour,left/' >d
    # shellcheck disable=SC2016 # the backquotes are the formula's
    fit '`pay ~ hour` ~ `age (years)` + `a+b` + `site:name` + `it\`s`'
    near "$(all m coefficient)" "$expected"
    mv m named
    # shellcheck disable=SC2016
    fit '`pay ~ hour` ~ . - left'
    same_predictions named m
}

@test "logistic formulas are R's glm" {
    staff >d
    prml-fit logistic -f 'left ~ log(age) * shift + site' d >m
    near "$(all m coefficient)" \
        "4.56105367515 -1.33119615398 5.64249349056 0.0937158454059 -0.454667164515 -1.42295386844" 1e-8
    near "$(all m std_error)" \
        "2.98498363447 0.808623882795 4.48564672159 0.473324490101 0.512821306189 1.21607618743" 1e-6
    near "$(all m log_likelihood)" -74.2856465828
    prml-fit logistic -f 'factor(left, ref = "yes") ~ log(age) * shift + site' d >m
    assert_equal "$(grep ^baseline m)" baseline,yes,,,
    near "$(applicants | prml-fit --predict m | column p_yes)" "0.830556595759 0.510953181012 0.0894899382351" 1e-8
    prml-fit logistic -f 'I(wage > 40) ~ ns(age, 2) + offset(hours / 10)' d >m
    near "$(all m coefficient) $(all m log_likelihood)" "-3.59280397664 3.26618229984 2.37157463863 -49.6414772066" 1e-8
    near "$(predictions m | cut -d, -f3)" "0.116741419784 0.801998604164 0.992883356332" 1e-8
}

@test "discriminants are MASS's lda and qda" {
    staff >d
    paste -d, <(applicants) <(csv wage 20 50 60) >new
    posteriors() {
        prml-lda -f 'site ~ log(wage) + age * shift' "$@" d >m
        prml-lda --predict m --bare new | tail -n +2 | cut -d, -f2-
    }
    near "$(posteriors --unbiased)" \
        "0.575166442745 0.306535452411 0.118298104844 0.333486464803 0.384965628973 0.281547906224 0.713471873708
         0.206358380547 0.0801697457445"
    near "$(posteriors --unbiased --method qda)" \
        "0.113709809545 0.87653396938 0.0097562210759 0.277626603004 0.295866711128 0.426506685868 0.887465732744
         0.112153944145 0.000380323111663"
    # With method = "mle".
    near "$(posteriors)" \
        "0.581356174575 0.303419621919 0.115224203507 0.333705436345 0.384793571242 0.281500992413 0.72178509149
         0.201261711403 0.0769531971077"
}

@test "a posterior is PRML 3.53 and 3.59 on R's model.matrix, with a flat intercept" {
    staff | prml-posterior linear -f 'wage ~ log(hours) * shift' --alpha 2 --beta 0.25 >m
    near "$(all m coefficient)" "-0.568263180288 11.9412156388 -3.49807455087 5.36526567406"
    near "$(predictions m --interval 0.9 | cut -d, -f1,2)" \
        "35.2044218944 2.01700828851 58.658250897 2.02466710115 61.8135955126 2.03183171384"
}

@test "ridge is R's solve on the model.matrix, raw or standardised" {
    fit 'wage ~ log(hours) * shift' --ridge 5
    near "$(all m coefficient)" "-3.32692458237 12.8071200738 -5.2395048734 5.9017680523"
    fit 'wage ~ log(hours) * shift' --ridge 5 --standardize
    near "$(all m coefficient)" "-8.90392758297 14.6439271529 -4.69402487562 5.53739056586"
}

@test "penalties and LMS treat a formula's terms as they treat columns that awk computed" {
    staff >d
    awk -F, 'NR == 1 { print "a,b,c,y"; next }
        { printf "%.17g,%d,%.17g,%.17g\n", log($2), $4 == "night", log($2) * ($4 == "night"), sqrt($5) }' d >plain
    for options in '--lasso 3' '--lasso 20 --ridge 1 --standardize' '--bridge 2 --power 1.5' \
        '--lms --step 0.01 --epochs 3' '--lms'; do
        read -ra words <<<"$options"
        fit 'sqrt(wage) ~ log(hours) * shift' "${words[@]}"
        prml-fit linear -y y "${words[@]}" plain >expected
        near "$(all m coefficient)" "$(all expected coefficient)" 1e-7
    done
}

@test "weight k is k copies, for the knots too" {
    staff >d
    awk '{ print $0 "," (NR == 1 ? "w" : NR % 4) }' d >weighted
    awk '{ for (i = 0; i < (NR == 1 ? 1 : NR % 4); i++) print }' d >copies
    check() {
        "${@:2}" -f "$1 + ns(hours, 3)" -q -w w weighted >a
        "${@:2}" -f "$1 + ns(hours, 3)" -q copies >b
        near "$(all a n)" "$(all b n)"
        same_predictions a b
    }
    each_family check
}

@test "each group has the model of its own rows, with its own knots and levels" {
    staff 400 | awk '{ print $0 "," (NR == 1 ? "team" : NR % 2 ? "a" : "b") }' | grep -v 'east.*,b$' >d
    check() {
        "${@:2}" -f "$1 + ns(wage / hours, 2)" -q -g team d >grouped
        for team in a b; do
            rows d "\$7 == \"$team\"" >own
            "${@:2}" -f "$1 + ns(wage / hours, 2)" -q own >m
            same_predictions m grouped own
        done
    }
    each_family check
}

@test "--cv predicts each fold from the others, whose rows place the knots" {
    staff 200 | awk '{ print $0 "," (NR == 1 ? "fold" : NR % 2) }' >d
    rows d 'NR % 2' >train
    rows d 'NR % 2 == 0' >held
    check() {
        "${@:2}" -f "$1 + ns(wage / hours, 2)" -q --cv fold d >out
        "${@:2}" -f "$1 + ns(wage / hours, 2)" -q train >m
        prml-fit --predict m held >expected
        rows out 'NR % 2 == 0' | cut -d, -f "1-$(awk -F, '{ print NF; exit }' expected)" >actual
        same_table expected actual 1e-8
    }
    each_family check
}

@test "--cv adds the column observed where the target is an expression" {
    fit 'log(wage) ~ age + offset(log(hours))' --cv 3
    near "$(column observed m)" "$(awk -F, 'NR > 1 { printf "%.17g\n", log($5) }' d)" 1e-14
    for command in 'prml-fit logistic' prml-lda; do
        read -ra words <<<"$command"
        "${words[@]}" -f 'I(wage > 40) ~ age' --cv 3 d >out
        near "$(column observed out)" "$(awk -F, 'NR > 1 { print ($5 > 40) }' d)" 0
    done
    fit 'wage ~ log(age)' --cv 3
    assert_equal "$(head -n 1 m)" age,hours,site,shift,wage,left,predicted
}

@test "--every writes the model of the rows so far, as levels arrive" {
    staff >unsorted
    { grep -v east unsorted && grep east unsorted; } >all
    head -n 61 all >d
    check() {
        "${@:2}" -f "$1" -q --every 60 all >stream
        sed '/^end/q' stream >first
        "${@:2}" -f "$1" -q d >m
        same_predictions first m
        "${@:2}" -f "$1" -q all >m
        same_predictions stream m
    }
    each_family_of_one_pass check
}

# Three shards of d. Only the last has the first site, and the night shift in the south; its columns are reversed.
# shellcheck disable=SC2016 # the conditions are awk's
shards() {
    staff >d
    rows d '$3 == "south" && $4 == "day"' >part1
    rows d '$3 == "north"' >part2
    rows d '$3 == "east" || $3 == "south" && $4 == "night"' | awk -F, -v OFS=, '{ print $6, $5, $4, $3, $2, $1 }' >part3
}

@test "shards merge though levels and cells come late, and columns in another order" {
    shards
    check() {
        "${@:2}" -f "$1" d >whole
        for part in 1 2 3; do
            "${@:2}" -f "$1" --partial "part$part" >"shard$part"
        done
        prml-merge shard1 shard2 shard3 >merged
        same_predictions whole merged
        prml-merge --partial shard3 shard1 | prml-merge shard2 - >merged
        same_predictions whole merged
    }
    each_family_of_one_pass check
}

@test "steps of a logistic fit over such shards reach R's glm" {
    shards
    prml-fit logistic -f 'left ~ log(age) * shift + site' --ridge 3 d >start
    grep -v -e ^option,3,ridge -e ^lambda start >m
    for _ in 1 2 3 4 5 6; do
        for part in 1 2 3; do
            prml-fit logistic -f 'left ~ log(age) * shift + site' --init m --partial "part$part"
        done | prml-merge -q >next
        mv next m
    done
    near "$(all m coefficient)" \
        "4.56105367515 -1.33119615398 5.64249349056 0.0937158454059 -0.454667164515 -1.42295386844" 1e-8
}

@test "shards of different formulas or knots do not merge" {
    fit 'wage ~ log(age)' --partial
    prml-fit linear -f 'wage ~ sqrt(age)' --partial d >other
    refuses 1 'formula|variables' prml-merge m other
    fit 'wage ~ ns(age, knots = 30, Boundary.knots = c(18, 65))' --partial
    prml-fit linear -f 'wage ~ ns(age, knots = 40, Boundary.knots = c(18, 65))' --partial d >other
    refuses 1 'formula|knots' prml-merge m other
    refuses 2 'knots=' prml-fit linear -f 'wage ~ ns(age, 3)' --partial d
    refuses 2 '--every.*knots=' prml-fit linear -f 'wage ~ ns(age, 3)' --every 50 d
}

@test "a power of one term is that term, with a warning" {
    fit 'wage ~ age + log(hours)'
    warns 'no effect on "age".*I\(x\^2\)' prml-fit linear -f 'wage ~ age + age^2 + log(hours)' d >other
    same_predictions m other
    warns 'no effect on "log"' prml-fit linear -f 'wage ~ age + (log(hours))^2' d >other
    same_predictions m other
    fit 'wage ~ (age + hours)^2 + I(age^2)' 2>err
    assert [ ! -s err ]
}

@test "a comparison keeps both its levels where a factor would" {
    # y is 10 + x up to 3, and 20 + 2x from there.
    csv x,y 1,11 2,12 3,13 4,28 5,30 6,32 >d
    fit 'y ~ 0 + I(x > 3)'
    assert_equal "$(terms m)" '!(x>3) x>3'
    near "$(all m coefficient)" "12 30"
    fit 'y ~ I(x > 3) / x'
    near "$(all m coefficient)" "10 10 1 2"
    near "$(csv x 0 10 | prml-fit --predict m | column predicted)" "10 40"
    fit 'y ~ 0 + I(1 * (x > 3))'
    near "$(all m coefficient)" 30
    fit 'y ~ factor(x > 3, ref = TRUE)'
    near "$(all m coefficient)" "30 -18"
}

@test "a variable takes two bases of one kind, such as a weekly and a yearly season" {
    awk 'BEGIN { print "t,y"; turn = 8 * atan2(1, 1)
        for (t = 0; t < 400; t++) printf "%d,%.17g\n", t, 5 + 2 * sin(turn * t / 7) + 3 * cos(turn * t / 365) }' >d
    fit 'y ~ fourier(t, 1, 7) + fourier(t, 1, 365)'
    near "$(value m coefficient y 'sin1(t)')" 2
    near "$(sed -n 's/^coefficient,y,"cos1(t,1,365)",,//p' m)" 3
    near "$(csv t 2555 | prml-fit --predict m | column predicted)" 8
}

@test "in a hand-written model, the = of a comparison names no level" {
    csv parameter,component,row,column,value format,,,,2 family,linear,,, 'formula,y ~ I(x == 3) + x + factor(x >= 4),,,' \
        coefficient,y,x==3,,100 coefficient,y,x,,1 'coefficient,y,x>=4=1,,10' noise_covariance,,y,y,1 end,,,, >m
    near "$(csv x 2 3 4 | prml-fit --predict m | column predicted)" "2 103 14"
}

@test "columns without names are matched with the numbers first, and a warning says so" {
    csv k,x,y 1,1,1 1,2,2 2,1,11 2,2,12 >d
    fit 'y ~ factor(k) + x'
    csv 1,2 >new
    warns 'numbers first: "x", "k"' prml-fit --predict m --bare new >out
    near "$(tail -n 1 out)" 11
}

@test "a merge of one model gives the same bytes" {
    staff >d
    check() {
        "${@:2}" -f "$1" d >m
        assert_equal "$(prml-merge m | grep -v ^shards,)" "$(cat m)"
    }
    each_family_of_one_pass check
}

# bats test_tags=threads
@test "any threads and any memory give the same bytes" {
    staff 20000 >d
    check() {
        "${@:2}" -f "$1 + ns(wage / hours, 3)" -j1 d >a
        "${@:2}" -f "$1 + ns(wage / hours, 3)" -j3 --memory 64K < <(cat d) >b
        cmp a b
        cmp <(prml-fit --predict a -j1 d) <(prml-fit --predict a -j3 d)
    }
    each_family check
}

@test "--init continues with the model's formula and knots" {
    staff >d
    prml-fit logistic -q -f 'I(wage > 40) ~ ns(age, 2) + offset(hours / 10)' --max-iter 1 d >start
    prml-fit logistic --init start d >m
    near "$(all m coefficient)" "-3.59280397664 3.26618229984 2.37157463863" 1e-8
    fit 'log(wage) ~ ns(age, 2) + site' --lms --step 0.01
    prml-fit linear --lms --step 0.01 --init m d >continued
    fit 'log(wage) ~ ns(age, 2) + site' --lms --step 0.01 --epochs 2
    near "$(all continued coefficient)" "$(all m coefficient)"
}

@test "a posterior in two runs is the posterior of one, though the first level comes late" {
    staff >d
    grep -v night d >second
    grep -v day d >first
    prml-posterior linear -q -f 'wage ~ log(hours) * shift' --alpha 2 --beta 0.25 first >prior
    prml-posterior linear --prior prior second >m
    near "$(all m coefficient)" "-0.568263180288 11.9412156388 -3.49807455087 5.36526567406"
    prml-posterior linear -f 'wage ~ log(hours) * shift' --prior prior second >again
    same_predictions m again
}

@test "prml-sample --at draws about the prediction, offset included" {
    fit 'log(wage) ~ age + offset(log(hours))'
    awk 'BEGIN { print "age,hours"; for (i = 0; i < 10000; i++) print "10,20" }' >inputs
    prml-sample --at inputs --seed 1 m | prml-fit gaussian -x 'log(wage)' >drawn
    # Four standard errors of the mean. The variance follows from R's log likelihood.
    near "$(calc "$(all drawn mean) - 3.23453202006")" 0 0.014
    near "$(all drawn covariance)" "$(calc 'exp(42.7015622622 / 60 - 1) / (2 * pi)')" 0.007
}

@test "prml-show gives the formula and R's table" {
    fit 'log(wage)~age*site'
    run -0 prml-show --digits 4 m
    assert_line 'formula: log(wage) ~ age * site'
    assert_line --regexp '^age\*site=north +-0\.003776 +0\.004164 +-0\.907'
}

@test "a level that the fit never saw gets empty cells" {
    fit 'wage ~ age:site + hours'
    csv hours,site,age 20,west,10 20,north,10 | warns 'empty' prml-fit --predict m --bare --interval 0.9 >out
    assert_equal "$(sed -n 2p out)" ,,,
    near "$(sed -n 3p out | cut -d, -f1)" 26.5299707408
}

@test "a hand-written model may have a formula" {
    csv format,,,,2 family,linear,,, 'formula,y ~ log2(x) * site + offset(z),,,' 'coefficient,y,(intercept),,1' \
        'coefficient,y,log2(x),,2' 'coefficient,y,log2(x)*site=north,,10' noise_covariance,,y,y,1 end,,,, >m
    near "$(csv x,z,site 8,100,north 8,200,south | prml-fit --predict m | column predicted)" "137 207"
    csv format,,,,2 family,logistic,,, 'formula,y ~ sqrt(x),,,' baseline,no,,, 'coefficient,yes,sqrt(x),,0.5' end,,,, >m
    near "$(csv x 16 | prml-fit --predict m | column p_yes)" "$(calc '1 / (1 + exp(-2))')"
    sed 's/^coefficient,yes,sqrt/coefficient,yes,log/' m >stray
    refuses 1 'log\(x\)' prml-fit --predict stray <(csv x 16)
    csv format,,,,2 family,linear,,, 'formula,"y ~ ns(x, 2)",,,' 'coefficient,y,ns1(x),,1' \
        noise_covariance,,y,y,1 end,,,, >m
    refuses 1 'give its bases their ranges' prml-fit --predict m <(csv x 16)
}

@test "a formula that does not parse is bad usage, with the place marked" {
    staff >d
    while IFS=';' read -r formula marked; do
        refuses 2 "$marked" prml-fit linear -f "$formula" d
    done <<'CASES'
wage ~ age +* 2;age \+>>>\* 2
wage ~ age hours;age >>>hours
wage ~ age);age>>>\)
wage ~ age +;\+>>>
wage ~ log(age;>>>
wage ~ `age;>>>`age
wage ~ age ~ hours;age >>>~
wage age;wage >>>age
wage ~ foo(age);>>>foo.*no function
wage ~ poly(age, 1.5);>>>1.5
wage ~ ns(age, dof = 3);>>>.*dof|dof.*>>>
wage ~ age + (1 | site);>>>site.*in brackets
wage ~ age | site | shift;>>>shift.*one \|
wage ~ age | 0;>>>0.*factor is expected
wage ~ age | site^shift;>>>shift.*a:b
CASES
    refuses 2 'target' prml-fit linear -f '~ age' d
    refuses 1 'no column "agee"' prml-fit linear -f 'wage ~ log(agee)' d
}

@test "a formula may be long and deep, up to 64 KiB and 100 levels" {
    repeat() { awk -v text="$1" -v n="$2" 'BEGIN { while (n--) printf "%s", text }'; }
    expected="0.494247468019 0.85146634643"
    fit "wage ~ 0 + age$(repeat +hours 5000)"
    near "$(all m coefficient)" "$expected"
    fit "wage ~ 0 + age + $(repeat '(' 90)hours$(repeat ')' 90)"
    near "$(all m coefficient)" "$expected"
    refuses 2 '64 KiB' prml-fit linear -f "wage ~ age$(repeat +hours 11000)" d
    refuses 2 100 prml-fit linear -f "wage ~ $(repeat '(' 101)age$(repeat ')' 101)" d
    refuses 2 100 prml-fit linear -f "wage ~ $(repeat 'abs(' 9000)age$(repeat ')' 9000)" d
    refuses 2 100 prml-fit linear -f "wage ~ I($(repeat - 30000)age)" d
}

@test "an expression that is not finite names its line and term, in fits and in predictions" {
    staff >d
    sed '8s/^[0-9]*/-1/' d >bad
    check() {
        refuses 1 'bad:8: .*log2\(age\)' "${@:2}" -f "$1 + log2(age)" bad
        "${@:2}" -q -f "$1 + log2(age)" d >m
        run -1 --separate-stderr prml-fit --predict m <(sed '8s/^[0-9]*/0/' d)
        # shellcheck disable=SC2154 # set by run
        assert_regex "$stderr" ':8: .*log2?\(age\)'
    }
    check 'wage ~ site' prml-fit linear
    check 'left ~ site' prml-fit logistic
    check 'wage ~ site' prml-posterior linear
    check 'left ~ site' prml-lda
    refuses 1 'bad:8: .*sqrt\(age\)' prml-fit linear -f 'sqrt(age) ~ hours' bad
    refuses 1 'bad:8: .*1/\(age\+1\)' prml-fit linear -f 'wage ~ hours + offset(1 / (age + 1))' bad
}

@test "a date that does not exist names its line" {
    for date in 2023-02-29 1900-02-29 2024-04-31 2024-13-01 03/09/2024 2024-03-09T25:00 2024-03-09T10:60 2024-03-09x; do
        csv t,y 2000-02-29,1 "$date,2" 2024-01-01,3 >d
        refuses 1 "d:3: .*days\(t\).*$date" prml-fit linear -f 'y ~ days(t)' d
    done
}

@test "a formula does not go with the options that it stands for" {
    staff >d
    for options in '-x age' '-y wage' '--basis polynomial:2' '--factor site' --interactions --no-intercept; do
        read -ra words <<<"$options"
        refuses 2 --formula prml-fit linear -f 'wage ~ age' "${words[@]}" d
    done
    refuses 2 --formula prml-lda -f 'left ~ age' -y left d
    refuses 2 offset prml-lda -f 'left ~ age + offset(hours)' d
}

# shellcheck disable=SC2016 # the text must reach the commands as it stands
@test "text in a formula is never run" {
    staff | sed '1s/^age/$(touch ran)/' >d
    refuses 2 'no function' prml-fit linear -f 'wage ~ system("touch ran")' d
    refuses 1 'no column "touch ran"' prml-fit linear -f 'wage ~ `touch ran`' d
    fit 'wage ~ 0 + `$(touch ran)` + I(hours * (site != "`touch ran`; %s%n"))'
    near "$(all m coefficient)" "0.494247468019 0.85146634643"
    prml-show m | grep -F '`touch ran`; %s%n'
    prml-fit --predict m d >out
    [[ ! -e ran ]]
}

@test "a zone is Z, hours, or hours and minutes, and one that is cut off is refused" {
    # Each time is midnight in UTC, a day after the one before.
    csv t,y 1970-01-01T00:00Z,0 1970-01-02T02:00+02,1 1970-01-03T05:30+0530,2 1970-01-03T23:30-00:30,3 >d
    prml-fit linear -q -f 'y ~ days(t)' d >m
    near "$(all m coefficient)" '0 1'
    for zone in +5 +05: +05:3 +05:60 +05300; do
        refuses 1 'is no ISO' prml-fit linear -f 'y ~ days(t)' <(cat d - <<<"1970-01-05T00:00$zone,4")
    done
}
