# The README's pictures.
.PHONY: figures

figures: all
	@mkdir -p man/figures
	$(BUILD)/bin/prml-lda -y stimulus data/neurons.csv | \
		$(BUILD)/bin/prml-plot - data/neurons.csv -o man/figures/boundary.png
	$(BUILD)/bin/prml-fit mixture -k 2 data/faithful.csv | \
		$(BUILD)/bin/prml-plot - data/faithful.csv -o man/figures/faithful.png
