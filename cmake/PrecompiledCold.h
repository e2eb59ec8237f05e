#pragma once

// What many of the files that handle statements include, besides Precompiled.h.

#include "interpreter/Session.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "planner/PlanStep.h"
#include "sql/Statement.h"
