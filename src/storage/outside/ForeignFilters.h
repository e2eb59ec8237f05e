#pragma once

#include "base/Settings.h"
#include "expression/Expr.h"
#include "storage/outside/ForeignSession.h"

namespace millrace {

/// A condition in another database's SQL, which holds for at least the rows that some filters keep.
struct ForeignFilter {
    /// Empty for all rows.
    std::string sql;
    /// It holds for no others.
    bool isExact = false;
};

/// `columns` are those of `inputs`, in order.
ForeignFilter translateFilters(const Exprs& filters, const Header& inputs, const ForeignColumns& columns,
                               ForeignSession& session, const Settings& settings);

}  // namespace millrace
