sums:
	vpmaddwd	%xmm1, %xmm0, %xmm0
	retq
