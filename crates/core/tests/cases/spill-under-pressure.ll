; flags:
; Seventeen values are live at once, and there are sixteen vector registers.
define void @crowded(ptr %from, ptr %to) nounwind {
  %v1 = load volatile double, ptr %from
  %v2 = load volatile double, ptr %from
  %v3 = load volatile double, ptr %from
  %v4 = load volatile double, ptr %from
  %v5 = load volatile double, ptr %from
  %v6 = load volatile double, ptr %from
  %v7 = load volatile double, ptr %from
  %v8 = load volatile double, ptr %from
  %v9 = load volatile double, ptr %from
  %v10 = load volatile double, ptr %from
  %v11 = load volatile double, ptr %from
  %v12 = load volatile double, ptr %from
  %v13 = load volatile double, ptr %from
  %v14 = load volatile double, ptr %from
  %v15 = load volatile double, ptr %from
  %v16 = load volatile double, ptr %from
  %v17 = load volatile double, ptr %from
  store volatile double %v1, ptr %to
  store volatile double %v2, ptr %to
  store volatile double %v3, ptr %to
  store volatile double %v4, ptr %to
  store volatile double %v5, ptr %to
  store volatile double %v6, ptr %to
  store volatile double %v7, ptr %to
  store volatile double %v8, ptr %to
  store volatile double %v9, ptr %to
  store volatile double %v10, ptr %to
  store volatile double %v11, ptr %to
  store volatile double %v12, ptr %to
  store volatile double %v13, ptr %to
  store volatile double %v14, ptr %to
  store volatile double %v15, ptr %to
  store volatile double %v16, ptr %to
  store volatile double %v17, ptr %to
  ret void
}
