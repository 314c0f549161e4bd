load helpers

IRIS=$DATA/iris.csv

@test "every command has --help with examples, and --version" {
    for command in "$BUILD"/bin/*; do
        run -0 "$command" -h
        assert_line --index 0 --partial "usage: ${command##*/}"
        assert_line Examples:
        run -0 "$command" --version
        assert_output --regexp "^${command##*/} [0-9]+\.[0-9]+"
        refuses 2 "^${command##*/}: unknown option --frobnicate" "$command" --frobnicate
    done
}

@test "--help after a family is that family's" {
    run -0 prml-fit gaussian --help
    assert_output --partial --unbiased
    refute_output --partial --ridge
}

@test "options may follow operands, whatever POSIXLY_CORRECT says, and -- ends them" {
    prml-lda --target=Species <"$IRIS" >expected
    POSIXLY_CORRECT=1 prml-lda "$IRIS" -qy Species | cmp - expected
    cp "$IRIS" ./-q
    prml-lda -y Species -- -q | cmp - expected
}

@test "options are never abbreviated, and their arguments are checked" {
    for option in --unbias --meth=qda --quiet=1 -Z --method=svm -j0 --seed=-1 --shrink=2 --every=1.5 -dab \
        --missing=keep --priors=a '-x"' -y; do
        refuses 2 'see prml-lda --help$' prml-lda -y Species "$IRIS" "$option"
    done
    refuses 2 'name a family' prml-fit
    refuses 2 '"normal" is no family' prml-fit normal "$IRIS"
    refuses 2 'do not go together' prml-lda -y Species --header --no-header "$IRIS"
}

@test "an option that does not apply is bad usage" {
    prml-lda -y Species "$IRIS" >model
    for option in --scores --bare --impute --interval=0.9 --prefix=p; do
        refuses 2 'does not apply' prml-lda -y Species "$option" "$IRIS"
    done
    for option in --unbiased --tail --interval=0.9 -ySpecies --every=2 --project=model --boundaries=model; do
        refuses 2 'does not apply' prml-lda --predict model "$option" "$IRIS"
    done
    refuses 2 'does not apply' prml-lda --project model --scores "$IRIS"
    refuses 2 'does not apply' prml-fit gaussian --scores "$IRIS"
    refuses 2 'no FILE' prml-lda --boundaries model "$IRIS"
}

@test "an option that needs another, or excludes one, says which" {
    rest=(-y eruptions "$DATA/faithful.csv")
    refuses 2 'penalize-intercept works only with --ridge, --lasso or --bridge;' prml-fit linear --penalize-intercept "${rest[@]}"
    refuses 2 'penalize-intercept works only with --ridge or --lasso;' prml-fit logistic --penalize-intercept "${rest[@]}"
    refuses 2 'width works only with --basis gaussian' prml-fit linear --width 1 "${rest[@]}"
    refuses 2 'lms and --lasso do not go together' prml-fit linear --lms --lasso 1 "${rest[@]}"
    refuses 2 'lms does not apply to --ridge cv' prml-fit linear --lms --ridge cv "${rest[@]}"
}

@test "an option that has no effect draws a warning, and changes no estimate" {
    fit() { prml-fit linear -y eruptions "$@" "$DATA/faithful.csv"; }
    fit >plain
    warns 'standardize has no effect without --ridge, --lasso or --bridge$' fit --standardize >model
    same_model model plain
    warns 'memory has no effect with a fit of one pass' fit --memory 1M | cmp - plain
    warns 'standardize has no effect without --ridge or --lasso$' prml-fit logistic -y stimulus --standardize "$DATA/neurons.csv" >model
    {
        fit --standardize --ridge 1
        fit --memory 1M --basis gaussian:3
        fit -q --standardize --memory 1M
        prml-posterior linear -y eruptions --standardize "$DATA/faithful.csv"
        prml-fit logistic -y stimulus --init model "$DATA/neurons.csv"
    } >out 2>err
    assert [ ! -s err ]
}

@test "an option of one value that is given another warns, and the last is used" {
    fit() { prml-fit linear -y eruptions "$@" "$DATA/faithful.csv"; }
    fit --basis polynomial:2 >expected
    warns 'basis is given more than once; the last one, "polynomial:2", is used' \
        fit --basis gaussian:3 --basis polynomial:2 | cmp - expected
    fit --ridge 1 --ridge 1.0 -x waiting -x waiting --na a --na b --no-intercept --no-intercept >out 2>err
    assert [ ! -s err ]
}

@test "a diagnostic is one line: command, file, line, column, cause and remedy" {
    printf 'x\n1\n"\033[2J\n!"\n' >data.csv
    run -1 prml-fit gaussian data.csv
    assert_output --regexp '^prml-fit: data.csv:3: column "x": "\\x1b\[2J\\x0a!" is not a number; [ -~]*$'
    refuses 1 '^prml-fit: absent.csv: cannot read: No such file' prml-fit gaussian absent.csv
    refuses 1 'Is a directory' prml-fit gaussian .
}

@test "-q silences warnings and not errors, and --progress reports on stderr" {
    prml-fit gaussian -q "$IRIS" >expected 2>err
    assert [ ! -s err ]
    refuses 1 'no column' prml-fit gaussian -q -x absent "$IRIS"
    prml-fit gaussian --progress "$IRIS" 2>err | cmp - expected
    grep -q '150 rows' err
}

@test "options may follow the operand -, until --" {
    csv x,y 1,5 3,5 >./-x
    csv x,y 8,5 | prml-fit gaussian - -x x -- -x >model
    assert_equal "$(all model mean)" 4
}

@test "-o replaces a file, through a link and with its mode, even if it is the input" {
    prml-lda -y Species "$IRIS" >expected
    install -m 640 "$IRIS" file
    ln -s file link
    run -0 prml-lda -y Species -o link file
    assert_output ''
    cmp file expected
    assert_equal "$(stat -c %a file),$(readlink link)" 640,file
    refuses 1 'absent/model: cannot write' prml-lda -y Species -o absent/model "$IRIS"
}

@test "with stderr closed, warnings stay out of -o's file" {
    prml-fit gaussian -o model "$IRIS" 2>&-
    prml-fit gaussian -q "$IRIS" | cmp - model
}

@test "a synonym or a misspelling of a family is refused with the right name, wherever a family is named" {
    while read -r word meant; do
        refuses 2 "\"$word\" is no family; try prml-fit $meant;" prml-fit "$word" "$IRIS"
    done <<'END'
normal gaussian
Gaussian gaussian
gauss gaussian
guassian gaussian
poison poisson
bernouli bernoulli
weibulll weibull
logistik logistic
t student
log-normal lognormal
negative_binomial negative-binomial
vonmises von-mises
kde kernel
ols linear
END
    refuses 2 'try prml-posterior gaussian;' prml-posterior normal "$IRIS"
    refuses 2 'no family of this command; try prml-fit student;' prml-posterior student "$IRIS"
    refuses 2 'try prml-lda --method qda;' prml-fit qda "$IRIS"
    refuses 2 'try gaussian;' prml-fit mixture -k 2 --of normal "$IRIS"
    refuses 2 'try kernel;' prml-lda -y Species --of kde "$IRIS"
    refuses 2 'try negative-binomial;' prml-fit glm --family nbinom "$IRIS"
    refuses 2 'try gamma;' prml-fit glm --family Gamma "$IRIS"
    refuses 2 'try binomial;' prml-fit glm --family logit "$IRIS"
    refuses 2 'use prml-fit linear;' prml-fit glm --family gaussian "$IRIS"
    refuses 1 'try gaussian$' prml-sample Normal:mean=0
    refuses 1 'try inverse-gamma$' prml-posterior gaussian --prior invgamma:shape=1:scale=1 "$IRIS"
    refuses 1 'try gaussian$' prml-sample <(csv format,,,,1 family,normal end)
}

@test "no family is suggested that is unlike the word, or would be refused too" {
    refuses 2 '"forest" is no family; name one' prml-fit forest "$IRIS"
    refuses 2 '"" is no family; name one' prml-fit '' "$IRIS"
    refuses 2 'distribution of prml-fit; see' prml-fit mixture -k 2 --of kde "$IRIS"
    refuses 1 'lists them$' prml-sample ols:slope=1
}
