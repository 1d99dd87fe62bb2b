gridwave_part(base
    FILES pool.c probe.c status.c versioned.c)
