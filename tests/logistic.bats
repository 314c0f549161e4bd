#!/usr/bin/env bats
load helpers

@test "ESL Table 4.2: the South African heart disease data" {
    need_reference
    prml-fit logistic -y chd -x sbp,tobacco,ldl,obesity,alcohol,age,famhist "$REFERENCE/esl/SAheart.data" >m
    near "$(all m coefficient | xargs printf '%.3f\n')" "-4.130 0.006 0.080 0.185 -0.035 0.001 0.043 0.939" 0
}

@test "ESL Table 4.1: softmax errs on 22% and 51% of the vowels" {
    need_reference
    prml-fit logistic -q -y y "$REFERENCE/esl/vowel.train" >m
    for case in train:0.22 test:0.51; do
        near "$(prml-fit --predict m "$REFERENCE/esl/vowel.${case%:*}" | awk -F, 'NR > 1 { e += $2 != $13 } END { print e / (NR - 1) }')" "${case#*:}" 0.005
    done
}

@test "two classes are R's glm" {
    prml-fit logistic -y stimulus "$DATA/neurons.csv" >m
    near "$(all m coefficient)" "1.66549336659911 0.50509377598181 -0.70102799177585"
    near "$(all m std_error)" "1.96823213804916 0.09159251847133 0.12534983850674" 1e-7
    near "$(all m log_likelihood) $(all m converged)" "-30.25827952777 1"
    near "$(head -n 2 "$DATA/neurons.csv" | prml-fit --predict m | column p_hot)" 0.9991626711887
    near "$(prml-lda --boundaries m | column neuron_a)" -0.50509377598181
}

@test "three classes are R's nnet::multinom" {
    prml-fit logistic -y Species -x Sepal.Width "$DATA/iris.csv" >m
    near "$(all m coefficient)" "18.858437092693 -6.118961688940 12.997324678066 -4.079098189315" 1e-6
    near "$(all m std_error)" "3.0642908046226 0.9912252386108 2.6883165001508 0.8435593832605" 1e-6
}

@test "--ridge L is scikit-learn's C = 1/L" {
    prml-fit logistic -y stimulus --ridge 50 "$DATA/neurons.csv" >m
    near "$(all m coefficient)" "0.403618108987 0.343115477024 -0.442717032157" 1e-7
    run ! grep -q '^std_error' m
    prml-fit logistic -y stimulus --ridge cv "$DATA/neurons.csv" >chosen
    prml-fit logistic -y stimulus --ridge "$(value chosen lambda)" "$DATA/neurons.csv" >m
    near "$(all chosen coefficient)" "$(all m coefficient)"
}

@test "one class is an error" {
    csv x,y 1,a 2,a >single
    refuses 1 'one class' prml-fit logistic -y y single
}

@test "shifting or rescaling a column changes no probability, and a far point is not separation" {
    { cat "$DATA/neurons.csv" && csv 1e6,20,hot; } >d
    awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 { $1 *= 1e-9; $2 += 1e8 } { print }' d >moved
    for file in d moved; do
        prml-fit logistic -y stimulus $file >m
        prml-fit --predict m --bare $file >$file.out
    done
    same_table d.out moved.out 1e-7
}

# bats test_tags=threads
@test "draws refit to their model, with the same bytes from memory or spool, on any threads" {
    csv format,,,,1 family,logistic,,, baseline,a,,, 'coefficient,b,(intercept),,0.5' coefficient,b,x,,1 \
        'coefficient,c,(intercept),,-1' coefficient,c,x,,-2 end,,,, >truth
    prml-sample -n 40000 --seed 1 gaussian:mean=0:variance=1 | prml-sample --at - --seed 2 truth >d
    prml-fit logistic -j1 -y label d >m
    near "$(all m coefficient)" "0.5 1 -1 -2" 0.06
    assert_equal "$(prml-fit logistic -j3 -y label --memory 1K <d)" "$(cat m)"
}
