/* The bandwidths and the oversampling that a tolerance takes. docs/laplace.md has the model. */
#ifndef GW_APPS_LAPLACE_RESOLUTION_H
#define GW_APPS_LAPLACE_RESOLUTION_H

enum {
    GW_LAPLACE_WIDTHS = 3 /* of the window, that are worth trying */
};

typedef struct gw_resolution {
    double bandwidth;    /* of the split */
    int width;           /* of the window */
    double shape;        /* the oversampling that the window is shaped for */
    double oversampling; /* of the split's band by the fine grid */
} gw_resolution;

/* `widening`, below GW_LAPLACE_WIDTHS, gives a wider window on a coarser grid. */
gw_resolution gw_resolution_for(double tolerance, int widening);

#endif
