"""A few news items, for the tests of queries."""

NEWS = [
    *(f"Corn futures for May rose, and dealers may sell lot {n} in the first quarter, I hear." for n in range(6)),
    *(f"OPEC set a quota for oil output at well {n}, and I hear that Kuwait exceeds its quotas." for n in range(3)),
    "OPEC has a quota for oil, as Gabon knows.",
    "Kuwait raised its output.",
    *(" ".join(f"the w{n}x{place} of" for place in range(6)) for n in range(20)),
]
