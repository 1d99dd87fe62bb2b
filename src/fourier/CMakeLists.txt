gridwave_part(fourier
    FILES plan.c spectrum.c cpu/array_fft.c cpu/axis.c cpu/cost.c cpu/schedule.c cpu/stages.c
        cpu/table.c cpu/uniform.c
    CPU_KERNELS cpu/kernels/block.c cpu/kernels/butterflies.c cpu/kernels/copies.c
    GPU gpu/cost.c gpu/layout.c gpu/library.c gpu/table.c gpu/uniform.c gpu/kernels/pass.cu)
