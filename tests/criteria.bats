# The free parameters of the distributions, mixtures and discriminants, and the criteria that follow from them.
load helpers

# counts K COMMAND...: the model has K parameters, and aic and bic by their definitions.
counts() {
    local k=$1
    "${@:2}" -q >m
    assert_equal "$(value m parameters)" "$k"
    near "$(value m aic)" "$(calc "2 * $k - 2 * ($(value m log_likelihood))")"
    near "$(value m bic)" "$(calc "log($(value m n)) * $k - 2 * ($(value m log_likelihood))")"
}

@test "independent columns have their parameters each, and shares have one fewer than their categories" {
    csv a,b,u,v,w,p,q,r 0,1,1,4,2,0.2,0.3,0.5 1,1,2,0,3,0.1,0.6,0.3 1,0,5,2,2,0.4,0.4,0.2 >d
    counts 2 prml-fit bernoulli -x a,b d
    counts 3 prml-fit binomial -x u,v,w --trials 9 d
    counts 3 prml-fit poisson -x u,v,w d
    counts 2 prml-fit multinomial -x u,v,w d
    counts 2 prml-fit categorical -x u d
    counts 4 prml-fit gamma -x u,w d
    counts 6 prml-fit beta -x p,q,r d
    counts 3 prml-fit dirichlet -x p,q,r d
}

# Four variables: 4 means, and 10, 4 or 1 for a covariance. Three classes have 2 free priors.
@test "Gaussians count their means and the form of their covariance" {
    iris=$DATA/iris.csv
    counts 14 prml-fit gaussian "$iris"
    counts 8 prml-fit gaussian --covariance diagonal "$iris"
    counts 5 prml-fit gaussian --covariance spherical "$iris"
    counts 29 prml-fit mixture -k 2 "$iris"
    counts 19 prml-fit mixture -k 2 --covariance tied "$iris"
    counts 24 prml-lda -y Species "$iris"
    counts 22 prml-lda -y Species --priors uniform "$iris"
    counts 18 prml-lda -y Species --covariance diagonal "$iris"
    counts 44 prml-lda -y Species --method qda "$iris"
    counts 17 prml-lda -y Species --method qda --covariance spherical "$iris"
}

@test "a discriminant counts only the variables that it keeps" {
    csv x,twice,k 1,2,a 2,4,a 4,8,b 6,12,b >d
    counts 4 prml-lda -y k d
}

# R: AIC and BIC of MASS::fitdistr(faithful$waiting, ...)
@test "the criteria are R's, and shards give them too" {
    while read -r family expected; do
        prml-fit "$family" -x waiting --partial "$DATA/faithful.csv" | prml-merge >m
        near "$(value m aic) $(value m bic)" "$expected" 1e-7
    done <<'END'
gaussian 2194.57760100 2201.78920513
poisson 2390.47841702 2394.08421909
gamma 2209.85024033 2217.06184446
END
}

@test "a fit that is not at the maximum has no criteria" {
    for fit in 'fit gaussian --unbiased' 'fit gaussian --step 0.1' 'lda -y Species --unbiased' \
        'lda -y Species --shrink 0.5' 'lda -y Species --method least-squares'; do
        read -ra words <<<"prml-$fit"
        "${words[@]}" -q "$DATA/iris.csv" >m
        refute grep -E '^(parameters|aic|bic),' m
    done
}
