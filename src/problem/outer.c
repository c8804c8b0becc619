/* The inner loop of forming a Hessian from sparse rows. Built for each instruction set. */
#include "problem/sum.h"

/* Four rows of the matrix at a time share their loads of the sample. */
static void add_outer_product(struct plg_row a, double h, size_t d, double *matrix)
{
    size_t end = a.count;
    for (; end >= 4; end -= 4) {
        const uint32_t *at = a.columns + end - 4;
        const double *c = a.values + end - 4;
        double *first = matrix + at[0] * d, *second = matrix + at[1] * d;
        double *third = matrix + at[2] * d, *fourth = matrix + at[3] * d;
        const double c0 = h * c[0], c1 = h * c[1], c2 = h * c[2], c3 = h * c[3];
        for (size_t k = 0; k < end; k++) {
            const size_t column = a.columns[k];
            const double value = a.values[k];
            first[column] += c0 * value;
            second[column] += c1 * value;
            third[column] += c2 * value;
            fourth[column] += c3 * value;
        }
    }
    for (; end > 0; end--)
        plg_row_add((struct plg_row){end, a.columns, a.values}, h * a.values[end - 1],
                    matrix + a.columns[end - 1] * d);
}

void PLG_ISA_NAME(plg_outer_products)(struct plg_curvature H, size_t first, size_t count,
                                      double *matrix)
{
    const double least = H.tolerance * H.lambda;
    for (size_t i = first; i < first + count; i++) {
        const struct plg_row a = plg_data_row(H.rows, i);
        if (H.h[i] > least || H.h[i] * plg_row_square(a) > least)
            add_outer_product(a, H.h[i], H.rows->d, matrix);
    }
}
