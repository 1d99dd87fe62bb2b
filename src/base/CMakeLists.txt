gridwave_part(base
    FILES pool.c status.c versioned.c)
