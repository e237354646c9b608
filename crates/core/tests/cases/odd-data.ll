; flags: -mattr=+sse2
; One section name with two sets of flags, and expressions that wrap.
@fixed = constant i32 1, section "settings"
@changing = global i32 2, section "settings"
@wrapped = global i8 add (i8 200, i8 200)
@cut = global i32 trunc (i64 4294967297 to i32)
