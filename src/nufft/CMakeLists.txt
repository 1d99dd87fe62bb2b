gridwave_part(nufft
    FILES pipeline.c plan.c planner.c rescale.c transform.c type12.c type3.c type3_planner.c)
