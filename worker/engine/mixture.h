// The smooth part of a number's distribution, which lets neighbouring values share what they learn.
#pragma once

#include "ATen/ATen.h"

namespace tabgen {

// The log density [rows, points] of each row's mixture, as kernels/mixture_density.h defines it,
// from `parameters` [rows, 3 * components] at `points`. Differentiable in the parameters.
at::Tensor MixtureLogDensity(const at::Tensor& parameters, const at::Tensor& points);

// The same from libtorch's operators, for any device.
at::Tensor PlainMixtureLogDensity(const at::Tensor& parameters, const at::Tensor& points);

}  // namespace tabgen
