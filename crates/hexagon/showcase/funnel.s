window:
	{
		r5:4 = combine(r0,r1)
	}
	{
		r1:0 = asl(r5:4,r2)
	}
	{
		r0 = r1
		jumpr r31
	}
