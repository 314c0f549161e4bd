load helpers

# model FAMILY ROW...
model() {
    csv parameter,component,row,column,value format,,,,1 "family,$1,,," "${@:2}" end,,,,
}

# by_hand ROW...: two classes with means 30 and 10.
by_hand() {
    model lda mean,hot,rate,,30 mean,cold,rate,,10 "$@"
}

# spoiled SED_SCRIPT: predicts with an edited model of iris.
spoiled() {
    prml-lda -y Species "$DATA/iris.csv" | sed "$1" >edited
    prml-lda --predict edited "$DATA/iris.csv"
}

@test "a model is five columns of CSV: estimates, then statistics" {
    prml-lda -y Species "$DATA/iris.csv" >model
    assert_equal "$(head -n 5 model)" "$(csv parameter,component,row,column,value format,,,,1 family,lda,,, target,Species,,, n,,,,150)"
    assert_equal "$(tail -n 1 model)" end,,,,
    assert_equal "$(value model prior setosa),$(value model dropped)" 0.3333333333333333,0
    assert_equal "$(grep -c ^covariance model)" 10
    assert_equal "$(awk -F, 'NR > 1 && (NF != 5 || $5 !~ /^(-?[0-9][-+.e0-9]*)?$/ || (stats && $1 == "mean")) ; /^stat_/ { stats = 1 }' model)" ''
}

@test "keys follow the five columns, and are empty on format and end" {
    csv x,value,b 1,u,10 3,u,10 5,u,9 9,u,9 | prml-fit gaussian -g value,b >model
    assert_equal "$(sed -n '1,2p;$p' model)" "$(csv parameter,component,row,column,value,value,b format,,,,1,, end,,,,,,)"
    assert_equal "$(grep ^mean model)" "$(csv mean,,x,,7,u,9 mean,,x,,2,u,10)"
    near "$(csv b,value,x 9,u,3 | prml-fit --predict model | column mahalanobis)" 2
}

@test "awkward names and labels survive the model" {
    csv '"a,""b""",end,#y' '0,1,"x' 'y"' '1,0,"x' 'y"' 0,0,end 9,9,parameter 8,9,parameter 0,9,NA >data.csv
    prml-lda -y '#y' --na '' data.csv >model
    prml-lda --predict model --bare data.csv | tail -n 3 | cut -d, -f1 >out
    assert_equal "$(cat out)" "$(csv parameter parameter NA)"
}

@test "a hand-written model needs only its defining parameters, and rounded priors are renormalised" {
    by_hand prior,hot,,,0.33 prior,cold,,,0.66 covariance,,rate,rate,25 >model
    near "$(csv rate 20 | prml-lda --predict model | column p_cold)" "$(calc '2 / 3')"
    assert_equal "$(prml-sample model | head -n 1)" rate,label
    model least-squares 'coefficient,a,(intercept),,1' coefficient,a,x,,-1 'coefficient,b,(intercept),,0' coefficient,b,x,,1 >scores
    assert_equal "$(csv 2 | prml-lda --predict scores)" 2,b,-1,2
}

@test "a hand-written model is validated" {
    csv rate 20 >data.csv
    while read -r pattern rows; do
        read -ra rows <<<"$rows"
        refuses 1 "$pattern" prml-lda --predict <(by_hand "${rows[@]}") data.csv
    done <<'END'
sums.to.1.4 prior,hot,,,0.7 prior,cold,,,0.7 covariance,,rate,rate,25
negative prior,hot,,,1.5 prior,cold,,,-0.5 covariance,,rate,rate,25
lacks.*covariance prior,hot,,,0.5 prior,cold,,,0.5
positive.definite prior,hot,,,0.5 prior,cold,,,0.5 covariance,,rate,rate,-1
lacks.*mean,warm prior,hot,,,0.5 prior,cold,,,0.4 prior,warm,,,0.1 covariance,,rate,rate,1
twice prior,hot,,,0.5 prior,cold,,,0.5 mean,hot,rate,,31 covariance,,rate,rate,1
:8:.*finite prior,hot,,,0.5 prior,cold,,,0.5 covariance,,rate,rate,big
no.value prior,hot,,,0.5 prior,cold,,,0.5 covariance,,rate,rate,
END
}

@test "a symmetric matrix is read from either triangle, and must be symmetric" {
    spoiled '' >expected
    spoiled 's/^covariance,,\([^,]*\),\([^,]*\)/covariance,,\2,\1/' | cmp - expected
    refuses 1 'not symmetric' spoiled '/^end/icovariance,,Sepal.Width,Sepal.Length,0.01'
}

@test "a model that R or a spreadsheet has saved again still loads" {
    spoiled '' >expected
    spoiled 's/$/\r/; 1s/^/\xEF\xBB\xBF/' | cmp - expected
    spoiled 's/,$/,NA/; s/\([^,]*\),/"\1",/g' | cmp - expected
    spoiled 'y/,/;/' | cmp - expected
    spoiled 'y/,/\t/' | cmp - expected
    prml-lda --predict <(gzip <edited) "$DATA/iris.csv" | cmp - expected
}

@test "a model cut off anywhere is refused" {
    csv x,y 1,a 2,a '5,"b,c"' '7,"b,c"' | prml-lda -y y >whole
    for ((size = 0; size < $(wc -c <whole) - 6; size += 11)); do
        refuses 1 'stdin.*; ' prml-sample < <(head -c $size whole)
    done
    refuses 1 'no "end" row' prml-sample <(sed '$d' whole && cat whole)
    refuses 1 'no "end" row' prml-sample <(cat whole && sed '$d' whole)
}

@test "a later format, an unknown family and data in a model's place are refused" {
    refuses 1 'format 3.*upgrade' spoiled 's/^format,,,,1/format,,,,3/'
    refuses 1 'format 1.5.*upgrade' spoiled 's/^format,,,,1/format,,,,1.5/'
    refuses 1 '"forest" is no model family' spoiled 's/^family,lda/family,forest/'
    refuses 1 'lacks its "format"' spoiled /^format/d
    refuses 1 'not a model' prml-sample "$DATA/iris.csv"
}

@test "of several models in a stream the last is read" {
    csv x 1 3 5 7 | prml-fit gaussian --every 2 >snapshots
    assert_equal "$(grep -c ^end snapshots)" 2
    assert_equal "$(csv 4 | prml-fit --predict snapshots | cut -d, -f3)" 0
}

@test "a distribution can be typed in a model's place" {
    near "$(csv v,u 1,2 | prml-fit --predict gaussian:mean=0,0:covariance=4,2,2,3:names=u,v | column mahalanobis)" 1
    near "$(csv height 7 | prml-fit --predict gaussian:mean=1:variance=4 | column mahalanobis)" 3
    assert_equal "$(prml-sample -n 0 gaussian:mean=0,0:covariance=4,2,2,3)" x1,x2
    refuses 1 'not symmetric' prml-sample gaussian:mean=0,0:covariance=4,2,1,3
    refuses 1 'it needs 4' prml-sample gaussian:mean=0,0:covariance=4,2,3
    refuses 1 'no parameter "sd"' prml-sample gaussian:mean=0:sd=1
}

@test "a model of format 2 is read" {
    prml-fit gaussian "$DATA/faithful.csv" >model
    sed 's/^format,,,,1/format,,,,2/' model | prml-show | cmp - <(prml-show model)
}

@test "the parameters of every kind of model are declared, and only a formula needs format 2" {
    mapfile -t names < <(cut -d, -f1 "$ROOT"/tests/compatibility/format-1/*.{model,shard} | sort -u |
        grep -Evx 'parameter|format|family|end')
    run -0 "$BUILD/tests/property/parameters" "${names[@]}"
    assert_output 1
    run -0 "$BUILD/tests/property/parameters" target formula coefficient
    assert_output 2
}
