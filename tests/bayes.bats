# prml-lda --of and --method naive.
load helpers
load trials

densities() {
    cat <<'END'
bernoulli -x bit
binomial -x count --trials 12
categorical -x colour
multinomial -x count,wide,hours
poisson -x count,wide --exposure hours
negative-binomial -x wide
beta -x p
gamma -x size,p
exponential -x size
lognormal -x size
weibull -x size
von-mises -x a --period 7
dirichlet -x p,q
gaussian -x a,b --unbiased
student -x a,b --dof 5
histogram -x a --bins 4 --range -4,7
histogram -x a
kernel -x a,b
kernel -x a --bandwidth 0.4
knn -x a,b -k 6
mixture -x a,b -k 2 --covariance tied
mixture -x size -k 2 --of gamma
END
}

# for_each_density FUNCTION: calls it with the words of each row.
for_each_density() {
    local words
    while read -ra words; do
        "$1" "${words[@]}" </dev/null || fail "--of ${words[*]}"
    done < <(densities)
}

@test "every density of prml-fit has a row" {
    rows() { densities | sed 's/^/prml-fit /' && printf 'prml-fit %s \n' linear logistic glm && prml-posterior --help | sed 's/^ */prml-posterior /'; }
    has_every_family rows
}

follows_bayes_rule() {
    local class smooth=()
    [[ $1 != @(bernoulli|categorical|multinomial|poisson) ]] || smooth=(--smooth 0)
    for class in x y z; do
        grep -E "^[^,]*,(class|$class)," d | prml-fit -q "$@" | prml-fit -q --predict - d | column log_density |
            awk -v share="$(($(grep -c ",$class," d)))" '{ if ($1 ~ /inf|^$/) print "-inf"; else printf "%.17g\n", $1 + log(share) }' >"$class"
    done
    bayes_rule x y z >expected
    prml-lda -q -y class --of "$@" "${smooth[@]}" d >m
    probabilities m d >actual
    same_table expected actual 1e-7
}

@test "--of is Bayes' rule over what prml-fit gives each class" {
    trials 300 >d
    for_each_density follows_bayes_rule
}

counts_weights_as_copies() {
    # A mixture's starts are drawn by row, and the rule for a bandwidth is tested with its family.
    [[ $1 != mixture ]] || return 0
    prml-lda -q -y class -w w --of "$@" d >weighted
    prml-lda -q -y class --of "$@" copied >plain
    probabilities weighted d >actual
    probabilities plain d >expected
    same_table expected actual 1e-6
}

@test "weights count as copies" {
    trials 150 >d
    copies d >copied
    for_each_density counts_weights_as_copies
}

fits_groups_and_folds_apart() {
    prml-lda -q -y class --of "$@" -g half d >both
    prml-lda -q -y class --of "$@" odd >alone
    probabilities both odd -q >actual
    probabilities alone odd -q >expected
    same_table expected actual 1e-7 || return
    prml-lda -q -y class --of "$@" --cv half --bare d | awk 'NR > 1 && NR % 2' | cut -d, -f2- >actual
    probabilities alone even -q >expected
    same_table expected actual 1e-7
}

@test "a group's model, and a fold's, is that of its rows alone" {
    trials 300 >d
    awk 'NR == 1 || NR % 2 == 0' d >odd
    awk 'NR % 2' d >even
    for_each_density fits_groups_and_folds_apart
}

ignores_threads_and_memory() {
    [[ $* != @(mixture*|kernel\ -x\ a,b|knn*) ]] || return 0
    prml-lda -q -y class --of "$@" -j 1 d >expected
    prml-lda -q -y class --of "$@" -j 3 d | cmp - expected || return
    [[ $1 != @(weibull|student) ]] || prml-lda -q -y class --of "$@" --memory 20K d | cmp - expected
}

@test "threads and spooling change no byte, even with rows sorted by class" {
    trials 6000 | sort -t, -s -k2,2 >d
    for_each_density ignores_threads_and_memory
}

@test "densities of one pass merge, take --every and answer --online" {
    trials 120 | sort -t, -s -k2,2 >d
    head -n 40 d >first
    sed 2,40d d >second
    for options in '--of poisson -x count,wide' '--of categorical -x colour,hours' '--of gaussian -x a,b' \
        '--of kernel -x a --bandwidth 0.5' '--method naive -x a,b,colour' '--method naive -x colour'; do
        read -ra fit <<<"prml-lda -q -y class $options"
        "${fit[@]}" d >whole
        { "${fit[@]}" --partial second && "${fit[@]}" --partial first; } | prml-merge >merged
        same_model whole merged
        prml-merge whole | same_model whole -
        "${fit[@]}" --every 100 d | sed '1,/^end/d' | same_model whole -
        head -n 120 d | "${fit[@]}" >earlier
        near "$("${fit[@]}" --online --bare d | tail -n 1 | cut -d, -f2-)" "$(probabilities earlier d | tail -n 1)"
    done
    { prml-lda -y class --of gamma -x size --partial first && prml-lda -y class --of weibull -x size d; } >unlike
    refuses 1 'option --of .weibull. differs' prml-merge unlike
    refuses 2 'no sufficient statistics' prml-lda -y class --of weibull -x size --partial d
}

@test "iterative densities take steps over shards to the same maximum" {
    trials 300 >d
    for options in 'weibull -x size' 'student -x a,b --dof 4'; do
        read -ra fit <<<"prml-lda -y class --of $options"
        head -n 60 d | "${fit[@]}" -q >stepped
        steps_over_shards stepped d "${fit[@]}"
        "${fit[@]}" d >whole
        near "$(probabilities stepped d)" "$(probabilities whole d)" 1e-6
    done
    head -n 200 d | prml-lda -q -y class --of mixture --of gamma -k 2 -x size --max-iter 3 >start
    prml-lda -q -y class --of mixture --init start --max-iter 1 d >whole
    { head -n 3 d | prml-lda --of mixture --init start --partial && sed 2,3d d | prml-lda --of mixture --init start --partial; } | prml-merge -q >merged
    near "$(figures_of merged proportion shape)" "$(figures_of whole proportion shape)"
    refuses 1 'no classifier --of weibull' prml-lda -y class --of weibull -x size --init start d
    sed 's/,z,/,new,/' d >other
    refuses 1 'lacks the class "new"' prml-lda --of mixture --init start other
}

@test "--smooth adds its pseudo-counts, and by default Laplace's, or a half for poisson" {
    csv k,n,m,bit,colour a,0,3,0,red a,0,1,0,red a,0,2,0,blue b,4,0,1,green b,1,1,0,red >d
    fit() { prml-lda -y k --of "$@" d >m; }
    fit poisson -x n && near "$(all m rate)" "$(calc 0.5/3) 2.75"
    fit poisson -x n --smooth 2 && near "$(all m rate)" "$(calc 2/3) 3.5"
    fit bernoulli -x bit && near "$(all m p)" '0.2 0.5'
    fit multinomial -x n,m && near "$(all m p)" '0.125 0.875 0.75 0.25'
    fit categorical -x colour && near "$(all m p)" "$(calc 2/6) $(calc 1/6) 0.5 0.2 0.4 0.4"
    refute grep -E '^(log_likelihood|aic),' m
    fit binomial -x n --trials 5 && near "$(all m p)" '0 0.5'
    fit binomial -x n --trials 5 --smooth 1 && near "$(all m p)" "$(calc 1/17) 0.5"
    refuses 2 'smooth does not apply to --of gamma' fit gamma -x m --smooth 1
}

@test "a silent neuron rules a class out only without smoothing" {
    csv k,n a,0 a,0 b,2 b,4 >d
    csv n 1 >new
    prml-lda -y k --of poisson --smooth 0 d >m
    assert_equal "$(probabilities m new)" 0,1
    prml-lda -y k --of poisson d >m
    near "$(probabilities m new | cut -d, -f1)" "$(calc '1 / (1 + 3.25 * exp(-3.25) / (0.25 * exp(-0.25)))')"
    near "$(probabilities m new --scores | cut -d, -f3)" "$(calc 'log(0.5 * 0.25) - 0.25')"
    near "$(probabilities m new --priors a=3,b=1 | cut -d, -f1)" "$(calc '1 / (1 + 13 * exp(-3) / 3)')"
    csv n -1 >new
    refuses 1 'not a count' prml-lda --predict m --no-header --bare <(sed 1d new)
}

@test "--of gaussian is QDA, with its likelihood and its criteria" {
    prml-lda -y Species --of gaussian "$DATA/iris.csv" >m
    prml-lda -y Species --method qda "$DATA/iris.csv" >quadratic
    near "$(figures_of m log_likelihood parameters aic)" "$(figures_of quadratic log_likelihood parameters aic)"
    near "$(value m parameters)" 44
}

@test "naive Bayes agrees with e1071, and takes text without being told" {
    awk -F, -v OFS=, '{ $2 = NR == 1 ? "wide" : $2 > 3 ? "yes" : "no" } 1' "$DATA/iris.csv" >d
    prml-lda -y Species --method naive --unbiased d >m
    # naiveBayes(Species ~ ., d, laplace = 1)
    near "$(probabilities m d | sed -n '71p;84p;134p' | cut -d, -f2)" '0.157301246396 0.582544190396 0.725342672219'
    sed 's/yes/1/; s/no/0/' d >coded
    prml-lda -y Species --method naive --unbiased --factor wide coded >other
    assert_equal "$(probabilities other coded)" "$(probabilities m d)"
    warns 'smooth has no effect' prml-lda -y Species --method naive --smooth 2 coded >m
}

@test "a level that no class has seen is passed over, with a warning" {
    trials 90 >d
    prml-lda -y class --method naive -x a,colour d >m
    prml-lda -y class --method naive -x a d >without
    csv a,colour 0.5,mauve >new
    near "$(warns '1 row classified without a level' probabilities m new)" "$(probabilities without new)"
}

@test "with gaps, each column uses its own cells, and a row is classified by those that it has" {
    csv k,x,colour a,1,red a,3, a,,blue a,5,red b,10,blue b,14,blue b,,red >d
    prml-lda -y k --method naive --missing marginalize d >m
    near "$(figures_of m prior mean covariance)" "$(calc 4/7) $(calc 3/7) 3 12 $(calc 8/3) 4" 1e-7
    near "$(all m p)" '0.4 0.6 0.6 0.4'
    near "$(probabilities m <(csv x,colour ,red) --missing marginalize)" "$(calc 2/3),$(calc 1/3)"
    prml-lda -y k --method naive -x colour --missing marginalize d | all - p >labels
    near "$(cat labels)" '0.4 0.6 0.6 0.4'
    prml-lda -y k --of poisson -x x --missing marginalize d >m
    near "$(all m rate)" "$(calc 9.5/3) 12.25"
    refuses 2 'needs whole rows' prml-lda -y k --of kernel -x x --missing marginalize d
}

@test "a hand-written classifier is drawn from, and a fit recovers it" {
    csv parameter,component,row,column,value format,,,,2 family,bayes,,, of,poisson,,, target,side,,, \
        prior,left,,,0.3 prior,right,,,0.7 rate,left,a,,2 rate,left,b,,9 rate,right,a,,5 rate,right,b,,1 end,,,, >m
    prml-sample -n 40000 --seed 1 m | prml-lda -y side --of poisson >fitted
    near "$(figures_of fitted prior rate)" '0.3 0.7 2 9 5 1' 0.025
    grep -v ^of, m >nameless
    refuses 1 '"of" row' prml-sample nameless
    sed 's/^rate,left,b/rate,lift,b/' m >misspelt
    refuses 1 '"lift".*no "prior"' prml-sample misspelt
    trials 300 | prml-lda -y class --method naive -x a,colour >source
    prml-sample -n 40000 --seed 1 source | prml-lda -y class --method naive >fitted
    near "$(figures_of fitted prior mean p)" "$(figures_of source prior mean p)" 0.04
}

@test "a formula's terms are the variables of --of" {
    trials 150 >d
    prml-lda -f 'class ~ log(size)' --of gaussian d >m
    prml-lda -y class -x size --of lognormal d >expected
    near "$(probabilities m d)" "$(probabilities expected d)"
    prml-lda -f 'class ~ I(count + 1)' --of poisson d >m
    awk -F, -v OFS=, 'NR > 1 { $6++ } 1' d | prml-lda -y class -x count --of poisson >expected
    near "$(all m rate)" "$(all expected rate)"
    refuses 1 'count.*is -1' prml-lda --predict m --no-header --names count --bare <(echo -2)
    refuses 1 'is -1' prml-lda -f 'class ~ I(count - 1)' --of poisson d
    refuses 2 'needs the labels' prml-lda -f 'class ~ colour' --of categorical d
}

@test "--step follows the classes as they drift" {
    { csv k,n && printf 'a,2\nb,9\n%.0s' {1..200} && printf 'a,9\nb,2\n%.0s' {1..200}; } >d
    prml-lda -y k --of poisson --smooth 0 --step 0.1 d >m
    near "$(all m rate)" '9 2'
}

@test "what cannot work says why, and in which class" {
    trials 60 >d
    refuses 2 'density of prml-fit' prml-lda -y class --of linear d
    refuses 2 'do not go together' prml-lda -y class --of gamma --method qda d
    refuses 2 'dof does not apply to --of gamma' prml-lda -y class --of gamma --dof 3 -x size d
    refuses 2 'shrink does not apply to .*--of gamma' prml-lda -y class --of gamma --shrink 0.1 -x size d
    refuses 2 'number of components' prml-lda -y class --of mixture -x a d
    refuses 1 'class "x": .*singular' prml-lda -y class --of gaussian -x p,q d
    refuses 1 'one class' prml-lda -y class --of gamma -x size <(grep -v ',[yz],' d)
    prml-lda -y class --of knn -x a d >m
    refuses 1 'no distribution to draw' prml-sample m
    refuses 1 'no linear classifier' prml-lda --boundaries m
}

@test "a class may have any name" {
    trials 90 | sed 's/,x,/,"a, #1",/; s/,y,/,a #,/; s/,z,/,a,/' >d
    trials 90 >plain
    prml-lda -y class --of kernel -x a,b d >m
    prml-lda -y class --of kernel -x a,b plain >expected
    near "$(prml-lda --predict m --bare d | awk -F, 'NR > 1 { print $NF }')" "$(probabilities expected plain | cut -d, -f1)"
    sed 's/,a #,/,a #1,/' d >clash
    refuses 1 'class "a #1" has the name of a part' prml-lda -y class --of kernel -x a,b clash
}

@test "naive Bayes takes a formula of numbers and factors" {
    trials 120 >d
    awk -F, -v OFS=, '{ print $0, (NR == 1 ? "logged,band" : sprintf("%.17g", log($5)) "," ($3 > 1 ? "high" : "low")) }' d >expanded
    while read -r terms columns; do
        prml-lda --method naive -f "class ~ $terms" d >m
        prml-lda --method naive -y class -x "$columns" expanded >expected
        near "$(probabilities m d)" "$(probabilities expected expanded)"
        prml-merge m | same_model m -
        near "$(prml-lda --method naive -f "class ~ $terms" --cv half d | column p_x)" \
            "$(prml-lda --method naive -y class -x "$columns" --cv half expanded | column p_x)"
    done <<'END'
b+colour b,colour
log(size)+cut(a,c(-9,1,9))+colour+b logged,band,colour,b
factor(a>1) band
.-id-size-count-wide-bit-p-q-w-half-hours a,b,colour
END
    for terms in 'a * b' 'poly(a, 2)' 'I(a^2)' 'ns(a, 2)' 'b + I(a > 1)'; do
        refuses 2 'naive Bayes takes no' prml-lda --method naive -f "class ~ $terms" d
    done
}

@test "a factor gives a density of numbers its indicators, and too few rows are counted" {
    trials 150 >d
    prml-lda -y class -x b,colour,half --factor half --of gaussian --covariance spherical d >m
    prml-lda -y class -x b,colour,half --factor half --method qda --covariance spherical d >expected
    near "$(probabilities m d)" "$(probabilities expected d)"
    for family in gaussian student; do
        refuses 1 'class "x": 4 rows are too few for 5 columns.*--shrink' prml-lda -y class -x 3-7 --of $family <(head -n 11 d)
    done
}

@test "naive Bayes says in which order it takes columns without names" {
    trials 60 | prml-lda -y class --method naive -x half,a --factor half >m
    warns 'matched by place, with the numbers first: "a", "half"' prml-lda --predict m <<<0.5,1 >out
}
