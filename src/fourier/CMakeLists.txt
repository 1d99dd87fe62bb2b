gridwave_part(fourier
    FILES plan.c spectrum.c cpu/array_fft.c cpu/axis.c cpu/cost.c cpu/schedule.c cpu/stages.c
        cpu/table.c cpu/uniform.c
    CPU_KERNELS cpu/kernels/block.c cpu/kernels/butterflies.c cpu/kernels/copies.c
    GPU gpu/cost.c gpu/layout.c gpu/table.c gpu/uniform.c gpu/kernels/launch.cu
        gpu/kernels/pass_double.cu gpu/kernels/pass_single.cu)
