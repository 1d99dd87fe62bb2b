gridwave_part(window
    FILES accuracy.c level.c prolate.c smooth.c table.c window.c)
