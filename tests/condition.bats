# Gaussians and mixtures in use: conditionals, predictions, imputation and draws. Long constants are from
# scipy.stats.multivariate_normal and numpy.linalg.solve.
load helpers
load mixture

TRIPLE=gaussian:mean=1,2,3:covariance=4,2,1,2,3,-1,1,-1,5:names=a,b,c

# Given x = 1 the components' densities are in the ratio 1 : 1/e², and y's means are 0.5 and 9.
pair() {
    model mixture proportion,1,,,0.25 proportion,2,,,0.75 mean,1,x,,1 mean,1,y,,0.5 mean,2,x,,3 mean,2,y,,10 \
        covariance,,x,x,1 covariance,,x,y,0.5 covariance,,y,y,1
}
FIRST='(0.25 / (0.25 + 0.75 * exp(-2)))'

# y = 3 + 2x, with variance 5.
line() {
    model linear 'coefficient,y,(intercept),,3' coefficient,y,x,,2 noise_covariance,,y,y,5
}

@test "--given is the conditional, by name or position, as a plain model" {
    prml-posterior --given x2=5 gaussian:mean=1,2:covariance=4,2,2,3 >m
    near "$(value m mean '' x1) $(value m covariance '' x1 x1)" "3 $(calc 8/3)"
    prml-posterior --given 3=1,b=5 $TRIPLE >m
    near "$(values m mean) $(values m covariance)" "2.642857142857143 2.0714285714285716"
    prml-fit gaussian "$DATA/faithful.csv" | prml-posterior --given waiting=80 >m
    assert_equal "$(cut -d, -f1 m | xargs)" "parameter format family mean covariance end"
}

@test "--marginal keeps variables in the order named, after --given" {
    prml-posterior --marginal c,a $TRIPLE >m
    near "$(values m mean) $(values m covariance)" "3 1 5 1 4"
    prml-posterior --marginal a --given b=5 $TRIPLE >m
    near "$(values m mean) $(values m covariance)" "3 $(calc 8/3)"
}

@test "a mixture's proportions are reweighted, however far the value" {
    pair | prml-posterior --given x=1 >m
    near "$(value m proportion 1) $(values m mean) $(values m covariance)" "$(calc "$FIRST") 0.5 9 0.75 0.75"
    pair | prml-posterior --given x=1e4 >m
    near "$(values m proportion)" "0 1"
    pair | prml-posterior --marginal y >m
    near "$(values m proportion) $(values m mean)" "0.25 0.75 0.5 10"
}

@test "a variable that the given ones determine has variance 0, and can be drawn" {
    prml-posterior --given a=1,b=2 gaussian:mean=0,0,0:covariance=0.3,0,0.3,0,0.7,0.7,0.3,0.7,1:names=a,b,sum >m
    assert_equal "$(values m covariance)" 0
    near "$(prml-sample --no-header m)" 3
}

@test "--joint gives Bayes' theorem for Gaussians" {
    line >l
    prml-posterior --joint l gaussian:mean=1:variance=4 >m
    near "$(values m mean) $(values m covariance)" "1 5 4 8 21"
    # PRML 2.116: the precision is 1/4 + 2²/5, and the mean (2(2 - 3)/5 + 1/4) over that.
    prml-posterior --joint l --given y=2 gaussian:mean=1:variance=4 >m
    near "$(value m mean '' x) $(value m covariance '' x x)" "$(calc -0.15/1.05) $(calc 1/1.05)"
    sed 's/,y/,t/g' l >t
    pair | prml-posterior --joint t --marginal t >m
    near "$(values m proportion) $(values m mean) $(values m covariance)" "0.25 0.75 5 9 9 9"
}

@test "--joint takes several targets, and binds unnamed variables in order" {
    model linear coefficient,s,{u,v},,1 coefficient,t,u,,1 coefficient,t,v,,-1 noise_covariance,,{s\,s,t\,t},1 \
        noise_covariance,,s,t,0.5 >l
    prml-posterior --joint l gaussian:mean=1,2:covariance=4,2,2,3 >m
    near "$(values m mean) $(value m covariance '' v t) $(values m covariance | tail -n 3)" "1 2 3 -1 -1 12 1.5 4"
}

@test "a fitted p(x) joined with a fitted line is the fitted p(x, y)" {
    prml-fit linear -x 1,2 -y 3,4 -g Species "$DATA/iris.csv" >l
    prml-fit gaussian -x 1,2 -g Species "$DATA/iris.csv" | prml-posterior --joint l >joined
    prml-fit gaussian -g Species "$DATA/iris.csv" >whole
    same_parameters joined whole
    prml-fit linear -x 1 -y 2 --basis polynomial:2 "$DATA/iris.csv" >l
    refuses 1 'has a basis' prml-posterior --joint l gaussian:mean=0:variance=1
    prml-fit linear -x Species -y 2 "$DATA/iris.csv" >l
    refuses 1 'has the factor "Species"' prml-posterior --joint l gaussian:mean=0,0:variance=1,1
}

@test "each group is conditioned, and keeps its key" {
    prml-fit gaussian -g Species -x 1,2 "$DATA/iris.csv" | prml-posterior --given Sepal.Width=3 >all
    grep -E 'Species|virginica' "$DATA/iris.csv" | prml-fit gaussian -x 1,2 | prml-posterior --given Sepal.Width=3 >one
    near "$(value all mean '' Sepal.Length '' virginica)" "$(values one mean)"
    assert_equal "$(grep -c ^mean all)" 3
}

@test "what cannot be conditioned is refused" {
    line >l
    refuses 1 '--given names "z"' prml-posterior --given z=1 $TRIPLE
    refuses 1 '--marginal names "a"' prml-posterior --given a=1 --marginal a $TRIPLE
    refuses 1 'leaves no variable' prml-posterior --given a=1,b=1,c=1 $TRIPLE
    refuses 1 'depend on each other' prml-posterior --given 1=1,2=1 gaussian:mean=0,0,0:covariance=1,1,0,1,1,0,0,0,1
    refuses 1 'not positive definite' prml-posterior --marginal 1 gaussian:mean=0,0:covariance=1,2,2,1
    refuses 1 'a linear model; give a gaussian' prml-posterior --marginal x l
    refuses 1 'term "x" is not among' prml-posterior --joint l $TRIPLE
    refuses 1 'a variable of p\(x\) already' prml-posterior --joint l <(pair)
    refuses 1 'takes a whole linear model' prml-posterior --joint $TRIPLE $TRIPLE
    refuses 1 'noise_covariance' prml-posterior --joint <(sed s/y,y,5/y,y,-5/ l) gaussian:mean=0:variance=1
    refuses 2 'twice' prml-posterior --given a=1,1=2 $TRIPLE
    refuses 2 'does not apply' prml-posterior --given a=1 -x a $TRIPLE
    refuses 2 'one model' prml-posterior --given a=1 $TRIPLE $TRIPLE
    refuses 2 'standard input' prml-posterior --joint - <l
}

@test "--impute fills conditional means, and scores the known cells" {
    csv id,c,b,a p,1,5, q,NA,5, r,,, s,3,2,1.0 | prml-fit --predict $TRIPLE --impute >p 2>warnings
    [[ ! -s warnings ]]
    near "$(sed -n 2p p | cut -d, -f2-)" "1 5 2.642857142857143 -4.764548588359832 1.7928429140015905"
    near "$(sed -n 3p p | cut -d, -f2-)" "2 5 3 -2.9682446775387272 $(calc 'sqrt(3)')"
    assert_equal "$(sed -n 4p p)" r,3,2,1,0,0
    [[ $(sed -n 5p p) == s,3,2,1.0,* ]]
    near "$(csv a,b ,5 | prml-fit --predict gaussian:mean=1,2:variance=4,3:names=a,b --impute | sed 1d)" \
        "1 5 -2.9682446775387272 $(calc 'sqrt(3)')"
}

@test "--impute with a mixture averages over the responsibilities" {
    pair >m
    csv x,y 1, NA,NA | prml-fit --predict m --impute >p
    near "$(sed -n 2p p)" "1 $(calc "9 - 8.5 * $FIRST") 1 $(calc "$FIRST") $(calc "1 - $FIRST") $(calc "log(0.25 / $FIRST / sqrt(2 * pi))")"
    near "$(sed -n 3p p)" "2.5 7.625 2 0.25 0.75 0"
}

@test "a mixture predicts its component, responsibilities and density" {
    pair | prml-posterior --marginal x >m
    csv x 1 1000 NA | warns 'missing cell' prml-fit --predict m >p
    assert_equal "$(sed -n '1p;4p' p | xargs)" "x,component,p_1,p_2,log_density NA,,,,"
    near "$(sed -n 2p p)" "1 1 $(calc "$FIRST") $(calc "1 - $FIRST") $(calc "log(0.25 / $FIRST / sqrt(2 * pi))")"
    near "$(sed -n 3p p)" "1000 2 0 1 $(calc "log(0.75 / sqrt(2 * pi)) - 997 ^ 2 / 2")"
}

@test "draws come in random order, and refit to their parameters" {
    pair >m
    prml-sample -n 20000 --seed 1 --labels m >d.csv
    assert_equal "$(head -n 1 d.csv)" x,y,component
    # Neighbours differ with probability 2 · 0.25 · 0.75.
    near "$(column component d.csv | uniq | wc -l)" 7500 0.04
    prml-fit mixture -k 2 -X component d.csv >refit
    near "$(values refit proportion) $(values refit mean) $(values refit covariance)" "0.25 0.75 1 0.5 3 10 1 0.5 1 1 0.5 1" 0.06
    prml-sample -n 20000 --seed 1 m | cmp - <(cut -d, -f1,2 d.csv)
    refuses 2 'does not apply' prml-sample --labels $TRIPLE
}

@test "a hand-written mixture is validated" {
    refuses 1 'sums to' prml-sample <(pair | sed s/0.75/0.5/)
    refuses 1 'lacks the row "mean,2,y' prml-sample <(pair | grep -v mean,2,y)
    refuses 1 'proportion' prml-sample <(pair | grep -v proportion)
    refuses 1 'not positive definite' prml-sample <(pair | sed s/x,y,0.5/x,y,2/)
}
