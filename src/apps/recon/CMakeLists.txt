gridwave_part(recon APPLICATION
    FILES coils.c density.c normal.c operator.c points.c solve.c toeplitz.c cpu/vectors.c
    GPU gpu/vectors.cu)
