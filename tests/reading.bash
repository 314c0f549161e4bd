# Helpers for the tests of reading data.
IRIS=$DATA/iris.csv

# reads_as_iris OPTION...: standard input gives the clean file's model and predictions.
reads_as_iris() {
    cat >variant
    [[ -e clean.model ]] || prml-lda -y Species "$IRIS" >clean.model
    prml-lda -y Species "$@" variant | cmp - clean.model
    prml-lda --predict clean.model --bare "$@" variant | cmp - <(prml-lda --predict clean.model --bare "$IRIS")
}

# refused_as_iris PATTERN: standard input is refused in fitting and in predicting.
refused_as_iris() {
    cat >variant
    refuses 1 "$1" prml-lda -y Species variant
    prml-lda -y Species "$IRIS" >clean.model
    run -1 prml-lda --predict clean.model variant
    assert_output --regexp "$1"
}

# means OPTION...: NAME=MEAN for each variable that a fit to standard input uses.
means() {
    prml-fit gaussian "$@" | awk -F, '$1 == "mean" { printf "%s%s=%s", gap, $3, $5; gap = " " }'
}
