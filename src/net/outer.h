/* The kernels of net.h that take outer products of a layer's inputs and its deltas. */
#ifndef PLG_NET_OUTER_H
#define PLG_NET_OUTER_H

#include "net/net.h"

void PLG_ISA_NAME(plg_net_accumulate)(const struct plg_net *net, struct plg_net_scratch *scratch);
void PLG_ISA_NAME(plg_net_add_gradient)(const struct plg_net *net, const float *weights,
                                        struct plg_net_scratch *scratch);
void PLG_ISA_NAME(plg_net_drain)(const struct plg_net *net, struct plg_net_scratch *scratch,
                                 double *gradient);
void PLG_ISA_NAME(plg_net_rows)(const struct plg_net *net, const struct plg_net_scratch *scratch,
                                float *out, size_t row_stride);

#endif
