; 17 volatile loads must come in their order, and
; the first is used last. There are 16 vector
; registers.
define float @crowded(ptr %in) nounwind {
  %v0 = load volatile float, ptr %in
  %v1 = load volatile float, ptr %in
  %v2 = load volatile float, ptr %in
  %v3 = load volatile float, ptr %in
  %v4 = load volatile float, ptr %in
  %v5 = load volatile float, ptr %in
  %v6 = load volatile float, ptr %in
  %v7 = load volatile float, ptr %in
  %v8 = load volatile float, ptr %in
  %v9 = load volatile float, ptr %in
  %v10 = load volatile float, ptr %in
  %v11 = load volatile float, ptr %in
  %v12 = load volatile float, ptr %in
  %v13 = load volatile float, ptr %in
  %v14 = load volatile float, ptr %in
  %v15 = load volatile float, ptr %in
  %v16 = load volatile float, ptr %in
  %q15 = fdiv float %v16, %v15
  %q14 = fdiv float %q15, %v14
  %q13 = fdiv float %q14, %v13
  %q12 = fdiv float %q13, %v12
  %q11 = fdiv float %q12, %v11
  %q10 = fdiv float %q11, %v10
  %q9 = fdiv float %q10, %v9
  %q8 = fdiv float %q9, %v8
  %q7 = fdiv float %q8, %v7
  %q6 = fdiv float %q7, %v6
  %q5 = fdiv float %q6, %v5
  %q4 = fdiv float %q5, %v4
  %q3 = fdiv float %q4, %v3
  %q2 = fdiv float %q3, %v2
  %q1 = fdiv float %q2, %v1
  %q0 = fdiv float %q1, %v0
  ret float %q0
}
