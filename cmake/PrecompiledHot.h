#pragma once

// What many of the files that handle rows include, besides Precompiled.h.

#include "expression/AggregateRegistry.h"
#include "expression/RowKernel.h"
#include "formats/FormatRegistry.h"
