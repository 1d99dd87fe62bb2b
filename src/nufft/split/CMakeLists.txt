gridwave_part(split
    FILES cut.c cut12.c cut3.c pass.c run.c slab.c split.c stock.c traffic.c
    CPU_KERNELS cpu/steps.c
    GPU_KERNELS gpu/steps.cu)
