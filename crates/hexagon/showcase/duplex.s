// Two instructions share one word if each has a
// 13-bit form. Try r8 for r0, or 64 for the offset.
next:
	{ r0 = memw(r1+#4); r2 = add(r2,#1) }

// Two stores keep their order, so this pair is no
// duplex, though it would be the other way round.
	{ memb(r2+#1) = #1; memw(r0+#0) = r1 }

// The extender of ##100000 may stay, in slot 1.
	{ r0 = ##100000; jumpr r31 }
