gridwave_part(laplace APPLICATION
    FILES census.c plan.c planner.c resolution.c smooth.c split.c sum.c cpu/operations.c
    CPU_KERNELS cpu/pairs.c
    GPU gpu/operations.c gpu/direct.cu gpu/near.cu gpu/sort.cu gpu/steps.cu)
