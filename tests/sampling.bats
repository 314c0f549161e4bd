# prml-sample on distributions and posteriors.
load helpers

# moments OPTION...: the means, then the covariance's upper triangle, of 100,000 draws.
moments() {
    prml-sample -n 100000 --seed 1 "$@" | prml-fit gaussian -q | grep -E '^(mean|covariance),' | cut -d, -f5
}

@test "each sampler follows its distribution function" {
    "$BUILD/tests/property/variates"
}

@test "a Dirichlet of tiny shapes lands on its corners, and never gives NaN" {
    for alpha in 2e-5,3e-5,5e-5 2e-320,3e-320,5e-320; do
        prml-sample -n 20000 --seed 1 "dirichlet:alpha=$alpha" >d.csv
        near "$(awk -F, 'NR > 1 { for (i = 1; i <= 3; i++) corner[i] += ($i + 0 > 0.999); whole += ($1 + $2 + $3 - 1) ^ 2 < 1e-24 }
            END { print corner[1] / 20000, corner[2] / 20000, corner[3] / 20000; exit whole != 20000 }' d.csv)" "0.2 0.3 0.5" 0.012
        run ! grep -E 'nan|,,|^,|,$' d.csv
    done
}

# Cov(Λᵢⱼ, Λₖₗ) = ν (WᵢₖWⱼₗ + WᵢₗWⱼₖ)
@test "a Wishart takes any dof above D - 1" {
    near "$(moments wishart:dof=1.01:scale=2,.5,.5,1)" "2.02 0.505 1.01 8.08 2.02 0.505 2.2725 1.01 2.02" 0.04
    assert_equal "$(prml-sample -n 0 wishart:dof=3:scale=1,0,0,1:names=x,y)" precision_x_x,precision_x_y,precision_y_y
}

@test "a posterior draws its unknown, or new data with --predictive" {
    csv k 3 | prml-posterior binomial --trials 10 >m
    near "$(moments m)" "$(calc 1/3) $(calc 2/9/13)" 0.002
    near "$(moments m --predictive)" "$(calc 10/3) $(calc '10 * 2/9 * 22/13')" 0.02
    csv x 2 4 | prml-posterior poisson --prior gamma:shape=2:rate=2 >m
    near "$(moments m) $(moments m --predictive)" "2 0.5 2 2.5" 0.02
    csv a,b 3,1 | prml-posterior multinomial >m
    near "$(moments m --predictive)" "$(calc 8/3) $(calc 4/3) $(calc 80/63) $(calc -80/63) $(calc 80/63)" 0.02
    csv x 1 3 | prml-posterior gaussian --known-covariance 4 >m
    near "$(moments m) $(moments m --predictive)" "2 2 2 6" 0.02
    prml-posterior gaussian --known-mean 5 --prior inverse-gamma:shape=10:scale=18 /dev/null >m
    near "$(moments m) $(moments m --predictive)" "2 0.5 5 2" 0.02
}

@test "a mean is drawn with its precision" {
    local model=normal-gamma:mean=1:strength=2:shape=6:rate=10
    assert_equal "$(prml-sample -n 0 $model)" mean_x,precision_x
    near "$(moments $model) $(moments $model --predictive)" "1 0.6 1 0 0.06 1 3" 0.02
    # The inverse scale is [[4, 2], [2, 3]], and E Λ⁻¹ is that over dof - 3.
    model=normal-wishart:mean=1,2:strength=0.125:dof=11:scale=.375,-.25,-.25,.5:names=x,y
    assert_equal "$(prml-sample -n 0 $model)" mean_x,mean_y,precision_x_x,precision_x_y,precision_y_y
    near "$(moments $model | sed -n '1,7p;11p')" "1 2 4.125 -2.75 5.5 4 2 3" 0.03
    near "$(moments $model --predictive)" "1 2 4.5 2.25 3.375" 0.03
}

@test "categories are drawn as labels, and their chances as columns" {
    csv colour red blue red | prml-posterior categorical >m
    assert_equal "$(prml-sample -n 0 m)" blue,red
    near "$(prml-sample -n 20000 --seed 1 --predictive m | column colour | grep -c ^red$)" 12000 0.02
}

@test "--predictive is for posteriors alone" {
    refuses 2 '--predictive does not apply' prml-sample --predictive beta:a=1:b=1
    refuses 2 '--predictive does not apply' prml-sample --predictive gaussian:mean=0:variance=1
}

# P(B > A) for A ~ Beta(1, 2) and B ~ Beta(2, 1) is 5/6.
@test "groups are drawn in rounds, independently: P(B beats A)" {
    csv variant,clicked B,1 A,0 | prml-posterior bernoulli -g variant | prml-sample -n 20000 --seed 1 >d.csv
    assert_equal "$(head -n 5 d.csv | column variant | tr -d '\n')" ABAB
    near "$(awk -F, '$2 == "A" { a = $1 } $2 == "B" { n++; wins += $1 > a } END { print wins / n }' d.csv)" "$(calc 5/6)" 0.01
}

@test "an endless sample ends quietly with its reader" {
    { timeout 20 prml-sample -n inf --seed 1 poisson:rate=3 2>err || [[ $? == 141 ]]; } | head -n 6 >got
    [[ ! -s err ]]
    prml-sample -n 5 --seed 1 poisson:rate=3 | cmp - got
}

@test "extreme parameters give numbers" {
    for model in poisson:rate=1e300 poisson:rate=0 binomial:p=0.5:trials=9e15 beta:a=1e-320:b=1e-320 beta:a=1e300:b=1e300 \
        gamma:shape=1e-9:rate=1 normal-gamma:mean=0:strength=1:shape=1e-9:rate=1; do
        timeout 20 prml-sample -n 100 --seed 1 --no-header "$model" >d.csv
        assert_equal "$(grep -Ec '^-?[0-9][-+0-9.e,]*$' d.csv)" 100
    done
}
