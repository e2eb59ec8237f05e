#pragma once

#include "functions/scalar/Formula.h"

// The elementary functions that the C library is slow at. These give the same bits on every processor.

namespace millrace {

/// These are within 0.6 units in the last place, so they are exact where the true result is a float.
Formula cubeRoot(const Formula& number);
Formula decimalLogarithm(const Formula& number);
Formula logarithmOfOnePlus(const Formula& number);
Formula arcSine(const Formula& number);
Formula arcCosine(const Formula& number);
Formula arcTangent(const Formula& number);

/// A whole power is the float nearest to it.
Float64 tenToThe(Float64 exponent);
Float64 hyperbolicTangent(Float64 x);
/// Within about one unit in the last place.
Float64 tangent(Float64 x);

}  // namespace millrace
