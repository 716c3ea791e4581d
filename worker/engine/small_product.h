// Matrix products in fp32 whose right side is small.
#pragma once

#include "ATen/ATen.h"

namespace tabgen {

// `start` + a b, where `start` is a matrix or a row for all rows. Differentiable.
at::Tensor AddSmallProduct(const at::Tensor& start, const at::Tensor& a, const at::Tensor& b);

}  // namespace tabgen
