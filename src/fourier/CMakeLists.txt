gridwave_part(fourier
    FILES plan.c spectrum.c cpu/fftw.c cpu/long_line.c cpu/pruned.c cpu/strips.c cpu/table.c
        cpu/uniform.c
    CPU_KERNELS cpu/lines.c
    GPU gpu/cost.c gpu/library.c gpu/table.c gpu/uniform.c gpu/modes.cu)
