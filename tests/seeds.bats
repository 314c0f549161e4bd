#!/usr/bin/env bats
# Each use of a seed has random numbers of its own. The tolerances are about five standard errors.
load helpers
load plot

# line TARGET INPUT: a model in which TARGET is INPUT plus noise of variance 1.
line() {
    csv parameter,component,row,column,value format,,,,1 family,linear "target,$1" \
        "coefficient,$1,(intercept),,0" "coefficient,$1,$2,,1" "noise_covariance,,$1,$1,1" end
}

@test "targets that are drawn with their inputs' seed have noise of their own, all along a chain" {
    line y x >y.model
    line z y >z.model
    prml-sample -n 40000 --seed 1 gaussian:mean=0:variance=1:names=x | prml-sample --at - --seed 1 y.model |
        prml-sample --at - --seed 1 z.model | prml-fit gaussian >model
    # The covariances of a random walk after 1, 2 and 3 steps.
    near "$(all model covariance)" "1 1 1 2 2 3" 0.05
}

@test "drawn classes do not follow inputs of the same seed" {
    csv x,y 0,a 0,b 1,a 1,b | prml-fit logistic -y y >even.model
    prml-sample -n 10000 --seed 1 bernoulli:p=0.5:names=x | prml-sample --at - --seed 1 even.model >drawn
    near "$(sed 1d drawn | sort | uniq -c | awk '{ print $1 / 10000 }')" "0.25 0.25 0.25 0.25" 0.025
}

@test "--prefix and --bare do not change the draws" {
    line y x >model
    csv x 1 2 3 >rows
    prml-sample --at rows --seed 1 --bare model | column y >bare
    prml-sample --at rows --seed 1 --prefix new_ model | column new_y | cmp - bare
}

@test "the rows that prml-plot keeps are a fair sample of rows drawn with its seed" {
    prml-sample -n 100000 --seed 0 bernoulli:p=0.3,0.5:names=u,v >rows
    prml-fit gaussian rows | prml-plot - rows -T gnuplot >script
    near "$(layer script '"data"' | awk '{ sum += $1 } END { print sum / NR }')" 0.3 0.05
}

@test "EM's starts and its sample find the mixture that was drawn with their seed" {
    csv parameter,component,row,column,value format,,,,1 family,mixture proportion,1,,,0.3 proportion,2,,,0.7 \
        mean,1,x,,0 mean,2,x,,5 covariance,1,x,x,1 covariance,2,x,x,1 end >truth
    prml-sample -n 40000 --seed 0 truth | prml-fit mixture -k 2 --seed 0 >model
    near "$(all model proportion | sort -g)" "0.3 0.7" 0.012
    near "$(all model mean | sort -g | head -n 1)" 0 0.05
}
