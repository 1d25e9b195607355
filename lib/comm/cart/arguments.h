/* Checking the grid that a caller describes. */
#ifndef HT_COMM_CART_ARGUMENTS_H
#define HT_COMM_CART_ARGUMENTS_H

#include "comm/comm.h"
#include "map/grid/grid.h"

/* An array of numbers, one for each dimension. */
struct ht_cart_numbers {
    const char *name;
    const int64_t *values; /* NULL makes each `otherwise` */
    int64_t least;
    int64_t otherwise;
};

/* Local. Copies the arguments, the numbers as the weights, and checks that each is in range. NULL
 * periods wrap nothing. */
int ht_cart_read(int ndims, const int dims[], int least_side, const int periods[],
                 const struct ht_cart_numbers *numbers, struct ht_grid *grid);

/* Local. Multiplies the sides that are not 0; fails if that is more than `size`. */
int ht_cart_product(const struct ht_grid *grid, int size, int *product);

/* Collective, but not agreed. Fails where the grid is not the one that rank 0 read. */
int ht_cart_compare(const struct ht_comm *comm, const struct ht_grid *grid,
                    const char *numbers_name);

#endif
