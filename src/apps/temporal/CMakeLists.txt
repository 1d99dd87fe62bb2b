gridwave_part(temporal APPLICATION
    FILES design.c filter.c temporal.c cpu/noise.c cpu/temporal.c
    CPU_KERNELS cpu/bundle.c
    GPU gpu/cascade.c gpu/temporal.c gpu/block_filter.cu gpu/noise.cu gpu/team.cu)
